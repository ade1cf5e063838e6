/** What the rules find in a session, placed at the turn where they found it. */
import type { Emit, TranscriptEvent } from "../../capture/events.ts";
import type { StdioExchange } from "../../capture/exchange.ts";
import type { CaptureHeader, Frame } from "../../capture/frames.ts";
import { oneResultPerCause } from "../../engine/judge/causes.ts";
import { Judge } from "../../engine/judge/engine.ts";
import type { Party, Result } from "../../results/result.ts";
import { RULES } from "../../checks/index.ts";
import { areaOf } from "../../results/summary.ts";
import type { ReplayRun } from "../play/play.ts";
import type { Symptom } from "../outcome/symptom.ts";
import type { Turn } from "./turns.ts";

const NEAR = 100;

export interface PlacedBreach {
  result: Result;
  turn: Turn | undefined;
}

/** Each breach, as often as it was seen. */
export function breachesIn(
  header: Pick<CaptureHeader, "source" | "blind">,
  frames: Frame[],
  turns: Turn[],
  parties: Party[],
  onEvent?: Emit,
): PlacedBreach[] {
  const byChannel = new Map<number, Turn[]>();
  for (const turn of turns) {
    const own = byChannel.get(turn.channel) ?? [];
    byChannel.set(turn.channel, own);
    own.push(turn);
  }
  const found: PlacedBreach[] = [];
  const judge = new Judge(header, {
    rules: RULES,
    parties,
    onEvent,
    onBreach(result, event) {
      const { channel, exchange } = event;
      if (result.verdict === "advisory" && result.party === "client") return;
      const own = byChannel.get(channel) ?? [];
      found.push({
        result,
        turn:
          exchange.transport === "stdio"
            ? writerOf(exchange, own)
            : (askerOf(event, own[0], turns) ?? own[0]),
      });
    },
  });
  for (const frame of frames) judge.push(frame);
  judge.finish();
  return found;
}

/** On HTTP+SSE a response arrives on the stream, but belongs to the POST that asked for it. */
function askerOf(event: TranscriptEvent, stream: Turn | undefined, turns: Turn[]) {
  const asked = event.type === "message" && event.from === "server" && event.askedIn;
  if (!asked || asked.transport !== "http" || event.session.transport !== "sse") return undefined;
  return turns.findLast((turn) => turn.stream === stream && turn.step.body === asked.request.body);
}

/** The lines of one write share their time, so the text decides among them. */
function writerOf({ at, writes }: StdioExchange, turns: Turn[]): Turn | undefined {
  let [from, to] = [0, turns.length];
  while (from < to) {
    const middle = (from + to) >> 1;
    if ((turns[middle]?.at ?? at) < at) from = middle + 1;
    else to = middle;
  }
  const text = writes.join("");
  const near = turns.slice(from, from + NEAR);
  return near.find(({ step }) => text.includes(step.body ?? "")) ?? turns[from - 1] ?? turns[0];
}

/** One result for each cause, the gravest first. */
export function distinct(breaches: PlacedBreach[]): Result[] {
  const firsts = new Map(
    breaches.toReversed().map(({ result }) => [`${result.check} ${result.verdict}`, result]),
  );
  return oneResultPerCause([...firsts.values()].reverse(), RULES)
    .filter(({ verdict }) => verdict !== "skip")
    .sort((a, b) => Number(b.verdict === "fail") - Number(a.verdict === "fail"));
}

/**
 * Whether a server's breach in the failing answer is the failure. A refusal may be badly worded and
 * still be right, so its form counts only where the client depends on it, or none was due.
 */
export function explains(
  { verdict, check }: Result,
  turn: Turn | undefined,
  symptom: Symptom,
): boolean {
  const undue = symptom.status === undefined && turn?.sent[0]?.kind === "notification";
  const counts = undue || turn?.step.verb === "GET" || areaOf(check) === "auth";
  return verdict === "fail" && (symptom.kind !== "refusal" || counts);
}

const REPLAY = { source: "record", blind: [] } satisfies Partial<CaptureHeader>;
const judged = new WeakMap<ReplayRun, PlacedBreach[]>();

/** A replay goes on where a client would react, so what it sends after a refusal is not judged. */
export function clientBreaches(run: ReplayRun): PlacedBreach[] {
  const refused = run.turns.find(
    ({ head, step }) => step.verb === "POST" && (head?.status ?? 0) >= 300,
  );
  const frames = run.frames.filter(({ channel }) => channel <= (refused?.channel ?? Infinity));
  const breaches = judged.get(run) ?? breachesIn(REPLAY, frames, run.turns, ["client"]);
  judged.set(run, breaches);
  return breaches;
}

export function serverBreaches(run: ReplayRun): PlacedBreach[] {
  return breachesIn(REPLAY, run.frames, run.turns, ["server"]);
}
