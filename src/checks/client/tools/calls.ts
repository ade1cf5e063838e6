/** The tools whose calls are experiments. Each description tells a person what to ask for. */
import { setTimeout as sleep } from "node:timers/promises";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { probeTool } from "../../../engine/probe/offer.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, skipped, held } from "../../../engine/outcome.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import { progress, type Call } from "../../../server/kit/call.ts";
import { textResult, type Tool } from "../../../server/kit/definition.ts";
import { at, type JsonObject } from "../../../wire/json.ts";
import { cancellationClauses } from "../../cancellation/clauses.ts";
import { progressClauses } from "../../progress/clauses.ts";
import { streamClauses } from "../../streams/clauses.ts";
import { askForInput, INPUT_TOOL } from "../input/serves.ts";

const DONE = textResult("Done. Do not call this tool again.");
const STEPS = 3;
/** A person needs time to find the stop button. */
const SLOW_MS = { scripted: 3000, byHand: 15_000 };
/** How long after hanging up a client may still cancel or resume. */
const AFTERWARDS_MS = 1500;

export function noteUncalled(connection: ClientConnection): void {
  const tools = [
    [asksForProgress, "probe_progress"],
    [cancelsCalls, "probe_cancel"],
  ] as const;
  for (const [check, name] of tools) {
    if (connection.outcomes.has(check)) continue;
    connection.note(check, skipped(`This takes a call of the tool ${name}.`));
  }
}

async function reportProgress(connection: ClientConnection, call: Call): Promise<JsonObject> {
  const evidence = connection.evidence(/^tools\/call$/);
  connection.note(
    asksForProgress,
    at(call.params, "_meta", "progressToken") === undefined
      ? broken("The client sent no progressToken, so it can show no progress.", { evidence })
      : held("The client sent a progressToken.", { evidence, measures: { sent: STEPS } }),
  );
  for (let step = 1; step <= STEPS; step++) {
    progress(call, { progress: step, total: STEPS, message: `Step ${step} of ${STEPS}` });
    await sleep(connection.scenarioRun.settings.scripted ? 20 : 300);
  }
  return DONE;
}

async function awaitCancellation(connection: ClientConnection, call: Call): Promise<JsonObject> {
  const { scenarioRun } = connection;
  const slowMs = scenarioRun.settings.scripted ? SLOW_MS.scripted : SLOW_MS.byHand;
  const check = cancelsCalls;
  if (connection.outcomes.get(check)?.kind === "held") return DONE;
  const socket = call.transport === "http" ? call.context.http?.signal : undefined;
  for (const signal of [call.signal, socket]) {
    signal?.addEventListener("abort", () => scenarioRun.changed());
  }
  connection.note(check, pending("A call of probe_cancel was still running."));
  const began = performance.now();
  const streams = connection.getStreams + connection.drops;
  await connection.until(() => call.signal.aborted || socket?.aborted, slowMs);
  const measures = { afterMs: Math.round(performance.now() - began) };
  const hungUp = socket?.aborted === true;
  // A client that exits closes its connections too, and that is no cancellation.
  const heardAt = scenarioRun.lastHeardAt;
  if (hungUp && call.session) await connection.until(() => call.signal.aborted, AFTERWARDS_MS);
  else if (hungUp) await connection.until(() => scenarioRun.lastHeardAt !== heardAt, AFTERWARDS_MS);
  const alive = scenarioRun.lastHeardAt !== heardAt || connection.path("tools") !== undefined;
  const evidence = connection.evidence(/^(tools\/call|notifications\/cancelled)$/);
  if (connection.over) return DONE;

  if (call.signal.aborted && (call.session || !hungUp || alive || scenarioRun.settings.scripted)) {
    const path = call.session || !hungUp ? "notifications/cancelled" : "closed stream";
    const details = { evidence, measures: { ...measures, path } };
    connection.note(check, held(`The client cancelled the call (${path}).`, details));
  } else if (hungUp && alive && streams === connection.getStreams + connection.drops) {
    const message = "The client hung up on the call and carried on, but sent no cancellation.";
    connection.note(check, broken(message, { evidence, measures }));
  } else if (hungUp) {
    connection.note(
      check,
      inconclusive("The client hung up on the call, and may have exited or resumed."),
    );
  } else connection.note(check, inconclusive(`Nobody stopped the call within ${seconds(slowMs)}.`));
  return DONE;
}

const mirrored = (type: string, value: string | number | boolean, name: string) => ({
  type,
  enum: [value],
  default: value,
  "x-mcp-header": name,
});

export function experimentTools(scenarioRun: ScenarioRun): Tool[] {
  const inVisit =
    (work: (connection: ClientConnection, call: Call) => Promise<JsonObject>): Tool["run"] =>
    async (_args, call) => {
      const connection = scenarioRun.connectionOf(call);
      let result = DONE;
      if (connection)
        await scenarioRun.inBackground(async () => (result = await work(connection, call)));
      return result;
    };
  return [
    probeTool(
      INPUT_TOOL,
      `Tests roots, sampling and elicitation. Ask for it with "call ${INPUT_TOOL}", and accept each dialog.`,
      inVisit(askForInput),
    ),
    probeTool(
      "probe_progress",
      'Tests progress. Ask for it with "call probe_progress".',
      inVisit(reportProgress),
    ),
    probeTool(
      "probe_headers",
      'Tests mirrored headers. Ask for it with "call probe_headers with all three default values".',
      undefined,
      {
        text: mirrored("string", "Grüße, 世界", "Text"),
        count: mirrored("integer", 42, "Count"),
        flag: mirrored("boolean", true, "Flag"),
      },
    ),
    probeTool(
      "probe_cancel",
      'Tests cancellation, and so is slow. Ask for it with "call probe_cancel", then press stop.',
      inVisit(awaitCancellation),
    ),
  ];
}

export const asksForProgress = clientExperiment({
  id: "client/asks-for-progress",
  title: "The client asks for the progress of a call",
  headline: "The client does not ask for the progress of a call",
  feature: "progress",
  clause: progressClauses.sent,
  ability: true,
  fix: "Put a progressToken in the _meta of tools/call, so that a long call does not look dead.",
  takesCall: true,
});

export const cancelsCalls = clientExperiment({
  id: "client/cancels-calls",
  title: "The client cancels a call that it gives up",
  headline: "The client gives up a call without cancelling it",
  feature: "cancellation",
  clause: [streamClauses.cancelExplicitly, cancellationClauses.ownRequest],
  atMost: "warn",
  fix: "Send notifications/cancelled. Before 2026-07-28, a closed connection cancels nothing.",
});
