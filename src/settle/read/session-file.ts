/** Reads a capture, and keeps what a ruling needs of it. */
import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { openRedacted } from "../../capture/open-redacted.ts";
import type { Redactor } from "../../capture/redact.ts";
import { followCalls, type ObservedCall } from "../../engine/judge/findings/calls.ts";
import { LoginTrails, type LoginTrail } from "../../engine/judge/login/trail.ts";
import { WitnessError } from "../../errors.ts";
import { MIB } from "../../files.ts";
import { breachesIn, type PlacedBreach } from "./breaches.ts";
import { markGivingUp } from "./giving-up.ts";
import { TurnReader, type Turn } from "./turns.ts";

export interface SessionFile {
  path: string;
  header: CaptureHeader;
  warnings: string[];
  /** Of the MCP traffic and its logins alone, with every secret replaced. */
  frames: Frame[];
  turns: Turn[];
  /** What the rules find in it. */
  breaches: PlacedBreach[];
  /** The tool calls that came to an end. */
  toolCalls: ObservedCall[];
  logins: LoginTrail[];
  endsAt: number;
  /** How many HTTP exchanges are not MCP. */
  others: number;
}

const MOST_BYTES = 400 * MIB;
/** About what a frame takes besides its text. */
const FRAME_BYTES = 400;

/** Secrets are replaced on the way in, so nothing later can send or write one. */
export async function readSessionFile(path: string, redactor: Redactor): Promise<SessionFile> {
  const { header, frames: batches, warnings } = await openRedacted(path, redactor);
  const reader = new TurnReader();
  const all: Frame[] = [];
  let held = 0;
  const take = (frame: Frame) => {
    held +=
      FRAME_BYTES +
      (("text" in frame && frame.text) || ("base64" in frame && frame.base64) || "").length;
    if (held > MOST_BYTES) {
      throw new WitnessError(
        `${path} holds more than the ${MOST_BYTES / MIB} MiB of traffic that settle keeps in memory.`,
        "Record the failing session by itself, or cut the file after the failure.",
      );
    }
    all.push(frame);
    reader.push(frame);
  };
  // A file that was redacted before may still hold a value that the user gives us now.
  for await (const batch of batches) for (const frame of batch) redactor.frame(frame).forEach(take);
  redactor.flush().forEach(take);
  reader.end();

  const { breaches, toolCalls, logins, loginChannels } = judged(header, all, reader.turns);
  const turns = reader.turns.filter(({ number }) => number !== undefined);
  markGivingUp(turns);
  const channels = new Set([...turns.map(({ channel }) => channel), ...loginChannels]);
  return {
    path,
    header,
    warnings,
    frames: all.filter(({ channel }) => channels.has(channel)),
    turns,
    breaches,
    toolCalls,
    logins,
    endsAt: reader.now,
    others: reader.turns.length - turns.length,
  };
}

/** Applies the rules, and gives each MCP turn the number that the transcript has for it. */
function judged(header: CaptureHeader, frames: Frame[], turns: Turn[]) {
  const numbers = new Map<number, number[]>();
  const toolCalls: ObservedCall[] = [];
  const trails = new LoginTrails();
  const loginChannels: number[] = [];
  const follow = followCalls((call) => {
    if (call.request.method === "tools/call") toolCalls.push(call);
  });
  const breaches = breachesIn(
    header,
    frames,
    turns,
    ["client", "server", "intermediary"],
    (event) => {
      follow(event);
      trails.push(event);
      if (event.type === "login") loginChannels.push(event.channel);
      const begins = event.type === "request" || (event.type === "line" && event.from === "client");
      if (!begins || event.exchange.number === undefined) return;
      const own = numbers.get(event.channel) ?? [];
      numbers.set(event.channel, own);
      own.push(event.exchange.number);
    },
  );
  for (const own of numbers.values()) own.reverse();
  for (const turn of turns) turn.number = numbers.get(turn.channel)?.pop();
  return { breaches, toolCalls, logins: trails.all(), loginChannels };
}
