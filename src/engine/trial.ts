/** The usual experiment: a control, the same with one difference, and what has to come back. */
import type { Answer } from "../client/answer.ts";
import type { Session, StepOptions } from "../client/session.ts";
import type { Check } from "./check.ts";
import { gist } from "../client/gist.ts";
import { assertionOf, breachOf, type Expectation } from "./expectations.ts";
import type { Revision } from "../spec/revisions.ts";
import type { Experiment, ExperimentContext, Scheduling } from "./experiment.ts";
import { broken, held, inconclusive, working, type Outcome } from "./outcome.ts";

/** The least that we wait for a trial whose control was quick, before we ask if it was dropped. */
const PATIENCE_MS = 1500;

export interface Comparison {
  /** Names the trial, and starts a sentence: "A request without Mcp-Method". */
  what: string;
  expect: readonly Expectation[];
  /** The bytes of the request that make the difference. */
  mark?: string;
}

export interface Trial
  extends Check, Scheduling, Omit<Comparison, "expect">, Pick<Experiment, "unless"> {
  expect: readonly Expectation[] | ((revision: Revision) => readonly Expectation[]);
  /** The server's usual request, unless given. */
  control?(session: Session, context: ExperimentContext): Promise<Answer>;
  /** `step` holds a wait that suits the control's speed; pass it on. */
  trial(session: Session, step: StepOptions, context: ExperimentContext): Promise<Answer>;
}

export function trial(declared: Trial): Experiment {
  return {
    ...declared,
    async run(context) {
      const { session } = context;
      const control = await working(declared.control?.(session, context) ?? usualControl(context));
      const answer = await sendDetectingDrops(session, control, (step) =>
        declared.trial(session, step, context),
      );
      const { expect } = declared;
      const due = typeof expect === "function" ? expect(context.revision) : expect;
      return compare({ ...declared, expect: due }, answer, control);
    },
  };
}

export function usualControl({ session }: ExperimentContext): Promise<Answer> {
  return session.request(session.usual);
}

/**
 * Learns that a request got no answer without the full wait: later ones get theirs. Answers may
 * come out of order, so it is `overtaken` only after a second wait and a second later request.
 */
export async function sendDetectingDrops(
  session: Session,
  control: Answer,
  send: (step: StepOptions) => Promise<Answer>,
): Promise<Answer> {
  const timeoutMs = Math.min(session.around.timeoutMs, Math.max(PATIENCE_MS, 20 * control.tookMs));
  const answer = await send({ timeoutMs });
  if (answer.failure?.kind !== "timeout") return answer;
  const later = async () => (await session.request(session.usual)).ok;
  // Over HTTP a slow answer may be a cold start behind a gateway, so it gets the user's whole wait.
  const more = session.transport === "stdio" ? timeoutMs : session.around.timeoutMs - timeoutMs;
  const alive = await later();
  answer.failure = undefined;
  await session.await(answer, more);
  if (answer.settled) return answer;
  answer.overtaken = alive && (await later()) && !answer.settled;
  const seconds = (answer.tookMs / 1000).toFixed(1);
  const detail = `no answer came in ${seconds} s${answer.overtaken ? ", while later requests got theirs" : ""}`;
  answer.failure = answer.settled ? undefined : { kind: "timeout", detail };
  return answer;
}

export function compare(comparison: Comparison, answer: Answer, control?: Answer): Outcome {
  const { what, expect, mark } = comparison;
  const breach = breachOf(what, expect, answer);
  if (!breach) {
    // Some expectations hold of nothing at all, and nothing is no pass.
    if (answer.failure && !answer.response) return inconclusive(`${what} got ${gist(answer)}.`);
    return held(`${what} got ${gist(answer)}.`, { answer, assertion: assertionOf(expect) });
  }
  const marks = [...(mark ? [mark] : []), ...(breach.marks ?? [])];
  return broken(breach.message, { ...breach, marks, answer, control });
}

/** Several trials as one outcome: the first that is broken, or else the first that was not a pass. */
export function together(outcomes: readonly Outcome[], summary: string): Outcome {
  const [first, ...others] = outcomes.filter((outcome) => outcome.kind === "broken");
  if (first) {
    const more = others.length === 1 ? "One more trial" : `${others.length} more trials`;
    return others.length > 0
      ? { ...first, message: `${first.message} ${more} failed too.` }
      : first;
  }
  const doubt = outcomes.find(({ kind }) => kind === "inconclusive");
  const pass = outcomes.find(({ kind }) => kind === "held");
  const places = [...new Set(outcomes.flatMap((outcome) => outcome.places ?? []))];
  return (
    doubt ?? (pass && { ...pass, message: summary, places }) ?? outcomes[0] ?? inconclusive(summary)
  );
}
