/** Compares when the first event of an answer arrives on two paths. */
import { span } from "../../engine/judge/findings/finder.ts";
import { waitedMs } from "../outcome/dispute.ts";
import type { ReplayRun } from "../play/play.ts";
import { carrierOf, type Turn } from "../read/turns.ts";
import type { DisputeContext } from "./cause.ts";

/** Less than this is within what a loaded machine adds. */
const CLEAR_GAP_MS = 400;

/** When each event of a turn's answer arrived, from the time at which it was sent. */
export function eventTimes(turn: Turn | undefined): number[] {
  const events = turn ? (carrierOf(turn).events ?? []) : [];
  return events
    .filter(({ at, item }) => item.kind === "event" && item.data !== "" && at >= (turn?.at ?? 0))
    .map(({ at }) => at - (turn?.at ?? 0));
}

/** How long the replay's last step waited for anything that a client can act on. */
function firstMs({ turns, stopped }: ReplayRun): number {
  const last = turns.at(-1);
  if (!last || stopped) return Infinity;
  const answered = last.responses.length > 0 ? (last.answeredAt ?? Infinity) - last.at : Infinity;
  return Math.min(answered, ...eventTimes(last).slice(0, 1));
}

/** A wait in which the client heard nothing at all of the answer. */
export function heardNothing({ dispute: { turn, symptom } }: DisputeContext): boolean {
  const until = (turn.gaveUpAt ?? Infinity) - turn.at;
  return (
    symptom.kind === "silence" &&
    turn.url !== undefined &&
    eventTimes(turn).every((ms) => ms > until)
  );
}

/** A sentence on the two times, if `held` kept from the client what `free` gave it in time. */
export function heldBack(
  { file, dispute }: DisputeContext,
  held: ReplayRun,
  free: ReplayRun,
  how: string,
) {
  const waited = waitedMs(dispute.turn, file);
  const [late, early] = [firstMs(held), firstMs(free)];
  if (early >= waited || late < 0.9 * waited || late - early < CLEAR_GAP_MS) return undefined;
  const usual =
    late === Infinity ? "no event arrives" : `the first event arrives after ${span(late)}`;
  return `In a replay ${usual}, and ${how} the first arrives after ${span(early)}.`;
}
