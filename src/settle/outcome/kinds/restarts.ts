import { asks, type Turn } from "../../read/turns.ts";
import { labelOf, type FailureKind } from "../dispute.ts";
import { unresolvedIn } from "../got-past.ts";
import { isListing, isUse, succeeded } from "../job.ts";
import { agentOf, opens, sessionIdOf } from "../session.ts";
import { plainAnswer, symptomOf } from "../symptom.ts";

/** Some clients open one session to test the transport, and a second to work in. */
const LEAST_STARTS = 3;
/** Sessions that list the tools and show no error are a loop only when there are this many. */
const LEAST_QUIET_STARTS = 5;

/** The latest client's turns, split at each handshake that worked, since its last real work. */
function attemptsIn(turns: Turn[]): Turn[][] {
  const last = turns.findLast(opens);
  const own = turns.filter((turn) => last && agentOf(turn) === agentOf(last));
  const attempts: Turn[][] = [];
  for (const turn of own.slice(own.findLastIndex((one) => isUse(one) && succeeded(one)) + 1)) {
    if (opens(turn) && succeeded(turn)) attempts.push([]);
    attempts.at(-1)?.push(turn);
  }
  return attempts;
}

function failedIn(attempt: Turn[]): Turn | undefined {
  return attempt.find(
    (turn) =>
      (turn.step.verb === "POST" ? !opens(turn) : turn.step.verb === "GET" && sessionIdOf(turn)) &&
      symptomOf(turn)?.kind === "refusal",
  );
}

/** The client starts a session again and again, and does its work in none. */
export const restarts: FailureKind = {
  name: "restarts",
  find(file) {
    const attempts = attemptsIn(file.turns);
    const [first = []] = attempts;
    if (attempts.length < LEAST_STARTS) return [];
    const unresolved = unresolvedIn(file).find(
      ({ turn, weak }) => !weak && turn.at > (first[0]?.at ?? 0),
    );
    const failed = unresolved?.turn ?? (attempts.every(failedIn) ? failedIn(first) : undefined);
    const lists = attempts.at(-1)?.some((turn) => isListing(turn) && succeeded(turn));
    const closes = first.some(({ step }) => step.verb === "DELETE");
    if (!failed && lists && (closes || attempts.length < LEAST_QUIET_STARTS)) return [];
    const turn = failed ?? first.findLast(asks);
    if (!turn) return [];
    const symptom = symptomOf(turn) ?? plainAnswer(turn);
    const summary = `In the file, the client starts ${attempts.length} sessions one after another. It starts again after ${labelOf(turn)} gets ${symptom.text}.`;
    return [{ turn, symptom, summary }];
  },
};
