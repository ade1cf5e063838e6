import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { openCapture } from "../../capture/open.ts";
import { Redactor } from "../../capture/redact.ts";
import { oneResultPerCause } from "./causes.ts";
import { CaptureParticipants } from "./participants.ts";
import { OfferCollector } from "./offers.ts";
import { Judge, type JudgeOptions } from "./engine.ts";
import { commonest, counted } from "./findings/finder.ts";
import { Findings } from "./findings/index.ts";
import type { Report } from "../../results/report.ts";
import type { Party, Result } from "../../results/result.ts";
import type { Problem } from "../../results/run.ts";
import { makeReport } from "../../results/summary.ts";
import type { Rule } from "../rule.ts";

export interface JudgeCaptureOptions {
  /** Whom to judge. By default everyone, except a side that mcp-witness played itself. */
  parties?: readonly Party[];
  /** Called from time to time with the number of messages read so far. */
  onProgress?: (messages: number) => void;
}

/** For a viewer, which shows results while the frames still come. */
interface JudgeHooks extends Pick<JudgeOptions, "onBreach"> {
  onStart?: (reportSoFar: () => Report) => void;
}

/** What `openCapture` or `readCapture` returns. */
export interface Recording {
  header: CaptureHeader;
  frames: AsyncIterable<Frame[]> | Frame[];
  warnings?: string[];
}

const SOURCES: Record<CaptureHeader["source"], string> = {
  check: "a capture from check",
  probe: "a capture from probe",
  record: "a capture",
  har: "a HAR file",
  text: "pasted HTTP",
};

/** Applies the rules to a capture, a HAR file or pasted HTTP, offline. */
export async function judgeCapture(
  rules: readonly Rule[],
  file: string | Recording,
  options: JudgeCaptureOptions = {},
  hooks: JudgeHooks = {},
): Promise<Report> {
  const startedAt = new Date();
  const recording: Recording = typeof file === "string" ? await openCapture(file) : file;
  const { header, frames } = recording;
  const redactor = new Redactor();
  const participants = new CaptureParticipants();
  const findings = new Findings(header);
  const offered = new OfferCollector(header.source);
  const engine = new Judge(header, {
    rules,
    parties: options.parties,
    onBreach: hooks.onBreach,
    onEvent(event) {
      participants.push(event);
      findings.push(event);
      offered.saw(event);
    },
  });
  const reportOf = (judged: Result[]): Report => {
    const results = oneResultPerCause(judged, rules);

    const unjudged = new Map([...engine.others].filter(([kind]) => kind !== "OAuth"));
    const report = makeReport({
      command: "judge",
      startedAt: startedAt.toISOString(),
      durationMs: Date.now() - startedAt.getTime(),
      method: `offline, from ${SOURCES[header.source]}: ${counted(participants.messages, "message")} in ${counted(participants.sessions, "session")}`,
      target: typeof file === "string" ? { kind: "file", path: file } : undefined,
      server: participants.server.peer,
      client: participants.client.peer,
      offers: offered.offers,
      problem:
        problemOf(
          participants,
          results,
          engine.others.size > 0 ? trafficOf(engine.others) : "no exchange at all",
        ) ?? engine.unread,
      notes: [
        ...(recording.warnings ?? []),
        ...(participants.sessions > 0 ? [...header.notes, ...participants.notes] : []),
        ...(participants.sessions > 0 && unjudged.size > 0
          ? [`Left aside as neither MCP nor a login: ${trafficOf(unjudged)}.`]
          : []),
      ],
      findings: findings.list(results),
      results,
    });
    return redactor.value(report);
  };
  hooks.onStart?.(() => reportOf(engine.results()));
  for await (const batch of Array.isArray(frames) ? [frames] : frames) {
    for (const frame of batch) {
      redactor.learn(frame);
      engine.push(frame);
    }
    options.onProgress?.(participants.messages);
  }
  return reportOf(engine.finish());
}

function trafficOf(kinds: ReadonlyMap<string, number>): string {
  const exchanges = [...kinds.values()].reduce((sum, count) => sum + count, 0);
  return `${counted(exchanges, "HTTP exchange")} (${commonest(kinds, 8)})`;
}

function problemOf(
  participants: CaptureParticipants,
  results: Result[],
  otherTraffic: string,
): Problem | undefined {
  if (participants.sessions === 0) {
    return {
      cause: `There is no MCP traffic here: the file holds ${otherTraffic}.`,
      next: "Start the export before the client connects and keep the bodies, or use `mcp-witness record`.",
    };
  }
  const judged = results.some(({ verdict }) => verdict !== "skip" && verdict !== "inconclusive");
  if (judged && participants.undated < participants.messages) return undefined;
  return participants.messages === 0
    ? {
        cause: "The file holds no JSON-RPC message of its MCP traffic.",
        next: "Export it with the bodies included, or use `mcp-witness record`.",
      }
    : {
        cause: "No message in the file could be judged.",
        next: "Record from before the handshake, with a revision that `mcp-witness list` knows.",
      };
}
