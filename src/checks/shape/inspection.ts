/** Compares each message with its shape once, for all the rules that need the result. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { MessageFilter, Rule } from "../../engine/rule.ts";
import { LEGACY, type Revision } from "../../spec/revisions.ts";
import type { Flaw, Inspection } from "../../spec/shapes/inspect.ts";
import { inspectError, inspectParams, inspectResult } from "../../spec/shapes/messages.ts";
import type { Topic } from "../../spec/shapes/shape.ts";
import { formatPath, isObject, type JsonPath } from "../../wire/json.ts";
import { mismatch, nameOf, pointAt } from "../common/json-evidence.ts";

const PART = { request: "params", notification: "params", result: "result", error: "error" };

function inspectAs({ from, message, answers }: MessageEvent, revision: Revision) {
  if (message.kind === "error") {
    return isObject(message.error) ? inspectError(message.error, revision) : undefined;
  }
  if (message.kind === "result") {
    const { result } = message;
    return answers && isObject(result) ? inspectResult(from, answers, result, revision) : undefined;
  }
  // `params` that is no object is a flaw of the envelope.
  const unreadable = message.params === undefined && message.value.params !== undefined;
  return unreadable ? undefined : inspectParams(from, message, revision);
}

const isFlawless = (inspection?: Inspection) =>
  inspection && ![...inspection.values()].some(Boolean);

function inspectEvent(event: MessageEvent): Inspection | undefined {
  const likeliest = event.revision && inspectAs(event, event.revision);
  if (!likeliest || !event.assumed || isFlawless(likeliest)) return likeliest;
  return LEGACY.map((revision) => inspectAs(event, revision)).find(isFlawless) ?? likeliest;
}

/** Every rule hears an event before any hears the next, so one entry is all the cache needs. */
let latest: { event: MessageEvent; inspection: Inspection | undefined } | undefined;

export function inspectionOf(event: MessageEvent): Inspection | undefined {
  if (latest?.event !== event) latest = { event, inspection: inspectEvent(event) };
  return latest.inspection;
}

export function breachFor(event: MessageEvent, flaw: Flaw): Breach {
  const path: JsonPath = [PART[event.message.kind], ...flaw.path];
  const omit = flaw.optional && flaw.found === null ? " or left out" : "";
  return {
    ...pointAt(event, path),
    message: `In ${nameOf(event)}, ${formatPath(path)} ${mismatch(flaw)}${omit}.`,
  };
}

type Refine = (flaw: Flaw, event: MessageEvent) => Partial<Breach> | false;

/** Most messages have nothing to them but their shape. */
const hasTopics: MessageFilter = (event) => {
  const inspection = inspectionOf(event);
  return inspection !== undefined && inspection.size > (inspection.has("structure") ? 1 : 0);
};

export function watching(
  side: Side,
  topic: Exclude<Topic, "structure">,
  refine?: Refine,
): Rule["watch"] {
  return (tally) => ({
    when: hasTopics,
    only: sentFrom(side),
    message(event) {
      if (event.from !== side) return;
      const inspection = inspectionOf(event);
      if (!inspection?.has(topic)) return;
      const flaw = inspection.get(topic);
      tally.saw(event, flaw && { ...breachFor(event, flaw), ...refine?.(flaw, event) });
    },
  });
}

export const arguable = { atMost: "warn" } as const;

/** The structure, and with it the topics that no other rule reports for this message. */
export function watchingStructure(side: Side, refine?: Refine): Rule["watch"] {
  return (tally) => ({
    only: sentFrom(side),
    message(event) {
      const inspection =
        event.from === side && event.message.kind !== "error" && inspectionOf(event);
      if (!inspection) return;
      const listsTools = event.answers?.method === "tools/list";
      const flaw = inspection.get("structure") ?? (!listsTools && inspection.get("tool-schema"));
      if (flaw) return tally.saw(event, { ...breachFor(event, flaw), ...refine?.(flaw, event) });
      const kind = inspection.get("unknown-kind");
      if (kind) return tally.saw(event, { ...breachFor(event, kind), extensible: true });
      const fraction = inspection.get("whole-number");
      tally.saw(event, fraction && { ...breachFor(event, fraction), ...arguable });
    },
  });
}
