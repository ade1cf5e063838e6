import { span } from "../../../engine/judge/findings/finder.ts";
import { methodOf } from "../../../script/step.ts";
import type { SessionFile } from "../../read/session-file.ts";
import { asks, type Turn } from "../../read/turns.ts";
import { labelOf, type FailureKind, type SessionFailure } from "../dispute.ts";
import { flawsIn } from "../flaws.ts";
import { finishedJob, isUse, lastRequestIn, succeeded } from "../job.ts";
import { leadingUpTo } from "../session.ts";
import { plainAnswer, symptomOf } from "../symptom.ts";

/** A cancellation that follows its response sooner than this may have crossed it on the way. */
const CROSSING_MS = 500;

/** The client cancels a request that has long had its response, so it did not take that. */
function overlooked(turn: Turn): SessionFailure[] {
  const lateMs = (turn.cancelled?.at ?? 0) - (turn.answeredAt ?? Infinity);
  if (lateMs < CROSSING_MS || !succeeded(turn)) return [];
  const summary = `In the file, ${labelOf(turn)} gets a result, but the client waits on and cancels it ${span(lateMs)} later.`;
  return [{ turn, symptom: plainAnswer(turn), summary }];
}

/** The answers that nothing in the file shows the client to have accepted. */
function unconfirmed(last: Turn, { turns }: SessionFile): Turn[] {
  const session = leadingUpTo(last, turns);
  const unused = (turn: Turn) => methodOf(turn.step) === "tools/list" && !session.some(isUse);
  const after = turns.slice(turns.indexOf(last) + 1).filter((turn) => !asks(turn));
  return [
    ...session.filter((turn) => turn === last || unused(turn) || (turn.answeredAt ?? 0) > last.at),
    ...after,
  ].filter((turn) => turn.step.verb === "POST" && !symptomOf(turn));
}

/** The client stops after an answer that looks fine. */
export const stopped: FailureKind = {
  name: "stopped",
  find(file) {
    const ignored = file.turns.flatMap(overlooked);
    const last = lastRequestIn(file.turns) ?? file.turns.at(-1);
    if (ignored.length > 0 || !last) return ignored;
    const answers = unconfirmed(last, file).map((turn) => ({ turn, flaws: flawsIn(turn, file) }));
    const broken = answers.find(({ flaws }) => flaws[0]?.verdict === "fail");
    const suspect = broken ?? answers.find(({ flaws }) => flaws.length > 0);
    if (!suspect && finishedJob(file)) return [];
    const turn = suspect?.turn ?? last;
    const symptom = plainAnswer(turn);
    const summary = `In the file, the client goes no further after ${labelOf(turn)} gets ${symptom.text}.`;
    return [{ turn, symptom: symptomOf(turn) ?? symptom, summary, weak: !broken }];
  },
};
