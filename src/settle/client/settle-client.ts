/** Puts a client on trial: serves it a recorded session, and reduces the answer that it fails on. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { readCapture } from "../../capture/open.ts";
import { redactFrames, redactorFor, type Redactor } from "../../capture/redact.ts";
import { captureHeader } from "../../capture/writer.ts";
import {
  commandClient,
  type ClientCommand,
  type ClientProgram,
} from "../../client/client-program.ts";
import { isHttp } from "../../client/target.ts";
import { reportTargetOf } from "../../engine/runner/server-summary.ts";
import { WitnessError } from "../../errors.ts";
import { writeAtomically } from "../../files.ts";
import { withQuotes } from "../../report/quotes.ts";
import { plural } from "../../results/quantities.ts";
import type { Report } from "../../results/report.ts";
import { TemporaryFolder } from "../../temporary-folder.ts";
import { writeBundle } from "../bundle/bundle.ts";
import { reportOf } from "../bundle/report.ts";
import { reproScript } from "../bundle/repro-script.ts";
import type { SettleOptions } from "../options.ts";
import { readSessionFile } from "../read/session-file.ts";
import type { Ruling } from "../ruling/ruling.ts";
import { assertUpstreamFits, settle } from "../settle.ts";
import { sessionFeatures } from "./answer-features.ts";
import { clientFiles } from "./client-bundle.ts";
import { failureText, ruleOn, type Referral } from "./client-ruling.ts";
import { runAgainst, type ClientRun, type RunSettings } from "./client-run.ts";
import { sessionIn } from "./recorded.ts";
import { likenessOf, stepsIn } from "./same-failure.ts";
import { ClientTrial, serverBreachesIn, type TrialOutcome } from "./trial.ts";

const DEFAULTS = { hangMs: 10_000, startMs: 45_000, maxPauseMs: 30_000, repeat: 3 };
/** A live server may be slow, and the user may have to log in. */
const LIVE_PATIENCE = 5;

interface SessionOnTrial {
  header: CaptureHeader;
  frames: Frame[];
  /** The run that made it, if we made it. */
  live?: ClientRun;
}

interface TrialReport {
  opening: string;
  decision: Ruling | Referral;
  /** False when the client was not seen to fail. */
  failed?: boolean;
  outcome?: TrialOutcome;
}

export async function settleClient(
  path: string | undefined,
  client: ClientProgram | ClientCommand,
  options: SettleOptions,
): Promise<Report> {
  const startedAt = new Date();
  assertUpstreamFits(options);
  const isProgram = typeof client === "object" && "start" in client;
  const program = isProgram ? client : commandClient(client);
  const { against, out, failPattern, passPattern, signal } = options;
  const redactor = redactorFor(against, isProgram ? undefined : { command: [client].flat() });
  const temporary = new TemporaryFolder("trial");
  const folder = temporary.path;
  const { timeoutMs: hangMs = DEFAULTS.hangMs, startTimeoutMs: startMs = DEFAULTS.startMs } =
    options;
  const settings = { program, folder, hangMs, startMs, failPattern, passPattern, signal };
  let runs = 0;
  const onRun = () => {
    runs++;
    options.onProgress?.(runs);
  };
  try {
    const recording = await recordingOf(path, options, settings, redactor, onRun);
    const verdict = await tried(recording, settings, options, onRun);
    const { opening, decision, outcome } = verdict;
    const saved = path ?? join(folder, "session.jsonl");
    if (path === undefined) {
      const lines = [recording.header, ...recording.frames].map((line) => JSON.stringify(line));
      writeFileSync(saved, `${lines.join("\n")}\n`);
    }
    const finished = (bare: Report): Report => {
      const { settlement } = bare;
      const served = path ? "served from the recording" : "the first against the live server";
      const replayed = settlement?.replays ? `, and ${plural(settlement.replays, "replay")}` : "";
      const report = {
        ...bare,
        startedAt: startedAt.toISOString(),
        durationMs: Date.now() - startedAt.getTime(),
        method: `${plural(runs, "run")} of the client, ${served}${replayed}`,
        target: !path && against ? reportTargetOf(against) : bare.target,
        notes: [...(recording.live?.notices ?? []), ...bare.notes],
        settlement: settlement && {
          ...settlement,
          ruling: `${opening} ${settlement.ruling}`.trim(),
          replays: runs + settlement.replays,
        },
      };
      return withQuotes(redactor.value(report), options.specDir);
    };

    const clientFailed = verdict.failed ?? true;
    const findings = { clientFailed, callsMade: path === undefined };
    const referTo = async (referral: Referral) => {
      // A client that worked with the live server leaves nothing to replay.
      const servers = path || clientFailed ? {} : { against: undefined, upstream: undefined };
      const filed = await settle(saved, { ...options, ...servers }, findings);
      const report = finished(referred(filed, referral, clientFailed));
      if (out !== undefined)
        writeAtomically(join(out, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
      return report;
    };
    if ("found" in decision) return await referTo(decision);
    if (decision.party === "server" && options.upstream !== undefined) {
      // The answer that the client fails on may be the proxy's work.
      const { settlement } = await settle(saved, { ...options, out: undefined }, findings);
      if (settlement?.party === "intermediary")
        return await referTo({ found: decision.sentences.slice(0, 2) });
    }
    const file = await readSessionFile(saved, redactor);
    const report = finished(
      reportOf({ file: { ...file, breaches: [] }, ruling: decision, startedAt, out }),
    );
    if (out !== undefined) {
      const cases = redactor.value(decision.cases ?? []);
      const forServer = cases.length > 0 ? reproScript(cases, report) : undefined;
      const files = outcome?.control && clientFiles(outcome, settings, forServer, redactor);
      writeBundle(out, { report, file, cases, files });
    }
    return report;
  } finally {
    temporary.remove();
  }
}

function assertTakes({ program }: RunSettings, http: boolean): void {
  if (program.takes.includes(http ? "url" : "command")) return;
  throw new WitnessError(
    `The server is reached ${http ? "over HTTP" : "on stdio"}, and the client is not told where.`,
    http
      ? "Put {url} in the client's command, where the server's URL belongs."
      : "Put {command} in the client's command, where the server's command belongs.",
  );
}

async function recordingOf(
  path: string | undefined,
  { against }: SettleOptions,
  settings: RunSettings,
  redactor: Redactor,
  onRun: () => void,
): Promise<SessionOnTrial> {
  if (path !== undefined) {
    const { header, frames } = await readCapture(path);
    return { header, frames: redactFrames(frames, redactor) };
  }
  if (!against) {
    throw new WitnessError(
      "There is no session to put the client on trial with.",
      "Give a capture, or a server to record: --against URL, or -- followed by its command.",
    );
  }
  assertTakes(settings, isHttp(against));
  onRun();
  const header = captureHeader("record");
  const live = await runAgainst(against, settings, LIVE_PATIENCE * settings.hangMs);
  return { header, frames: redactFrames(live.frames, redactor), live };
}

async function tried(
  { frames, live }: SessionOnTrial,
  settings: RunSettings,
  options: SettleOptions,
  onRun: () => void,
): Promise<TrialReport> {
  const session = sessionIn(frames);
  const undetermined = (
    opening: string,
    cause: string,
    next: string,
    run?: ClientRun,
  ): TrialReport => ({
    opening,
    decision: {
      party: "undetermined",
      sentences: [cause],
      problem: { cause, next, stderr: run?.output.slice(-2000) || undefined },
    },
  });
  const absent = (run: ClientRun) =>
    undetermined(
      `The client ${run.failure ? failureText(run) : "exited with 0"}.`,
      "It never contacted the server.",
      "Run the client's command by hand, with the server's address in it.",
      run,
    );
  if (live && live.frames.length === 0) return absent(live);
  const answered = session.answers.some(({ response }) => response?.message?.kind === "result");
  if (live && !live.failure) {
    const opening = "The client ran against the live server, and reported no failure.";
    const found = ["If it fails and still exits with 0, give --fail-on-output."];
    return { opening, failed: false, decision: { found } };
  }
  const asRecorded = live ? `Against the live server, the client ${failureText(live)}.` : "";
  if (
    !answered &&
    !session.answers.some(({ head, pieces }) => (head?.status ?? 200) < 300 && pieces.length > 0)
  )
    return {
      opening: asRecorded,
      failed: live !== undefined,
      decision: { found: ["The server gave no answer that could be reduced."] },
    };

  assertTakes(settings, session.transport !== "stdio");
  const reducible = sessionFeatures(session, options.maxPauseMs ?? DEFAULTS.maxPauseMs);
  const trial = new ClientTrial(reducible, session.path, settings, onRun);
  const original = await trial.original();
  if (original.frames.length === 0) return absent(original);
  const opening = `Given the recorded answers, the client ${original.failure ? failureText(original) : "works"}.`;
  const recordedSteps = stepsIn({ frames });
  const strays = stepsIn(original).find((step) => !recordedSteps.includes(step));
  const isAsLive =
    !live || likenessOf({ ...original, output: "" }, { ...live, output: "" }, "") === "same";
  if (!original.failure || strays !== undefined || !isAsLive) {
    const detail =
      original.failure && strays
        ? ` It goes on to ${strays}, which the recording does not hold.`
        : "";
    const found = [
      `The playback does not bring back the recorded failure, so the answers were not reduced.${detail}`,
    ];
    return {
      opening: live ? `${asRecorded} ${opening}` : opening,
      failed: Boolean(live ?? original.failure),
      decision: { found },
    };
  }

  const outcome = await trial.reduce(options.repeat ?? DEFAULTS.repeat);
  const recorded = {
    frames,
    revision: reducible.revision,
    breaches: await serverBreachesIn(frames),
  };
  return { opening, outcome, decision: ruleOn(outcome, recorded) };
}

/** The ruling on the recording, after what the runs showed. A client that failed has not worked. */
function referred(filed: Report, { found, differences = [] }: Referral, failed: boolean): Report {
  const { settlement } = filed;
  if (!settlement) return filed;
  // Replays can show that the server had the right to refuse, which explains a failure too.
  const stands =
    settlement.party === "none"
      ? settlement.attempts !== undefined
      : settlement.party !== "undetermined";
  if (stands || !failed) {
    const ruling = [...found, settlement.ruling].join(" ");
    return { ...filed, settlement: { ...settlement, ruling } };
  }
  // The ruling on a file ends by suggesting --client, which has now been tried.
  const filedText = settlement.party === "none" ? "" : settlement.ruling;
  const told = filedText.split(/(?<=\.) /).filter((sentence) => !sentence.includes("--client"));
  const cause = "No broken rule explains the failure.";
  const next =
    "Read the client's output. The cause may be in its own settings, or in what it expects the server to offer.";
  const ruling = [...found, ...told, cause].filter(Boolean).join(" ");
  const problem =
    filed.problem && !filed.problem.next.includes("--client") ? filed.problem : { cause, next };
  return {
    ...filed,
    problem,
    settlement: { ...settlement, party: "undetermined", ruling, differences },
  };
}
