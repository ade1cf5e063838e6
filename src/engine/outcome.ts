/** What a check finds, whether in one attempt or in all, and how that becomes a result. */
import type { Answer } from "../client/answer.ts";
import { gist } from "../client/gist.ts";
import type { Observation } from "../results/observations.ts";
import type { Attempts, Evidence, Party, Result } from "../results/result.ts";
import { cite } from "../spec/cite.ts";
import type { Revision } from "../spec/revisions.ts";
import { type Breach, type Check, citationFor, severity } from "./check.ts";

export interface OutcomeDetails
  extends Omit<Evidence, "control">, Pick<Observation, "declared" | "measures"> {
  /** A server's deciding answer. Its `steps` become the evidence, unless `trial` gives others. */
  answer?: Answer;
  /** The answer to the same exchange without the one difference. */
  control?: Answer;
  /** The evidence as it is reported. For an experiment on a server, the runner makes it. */
  evidence?: Evidence;
  attempts?: Attempts;
  places?: Result["places"];
  /** The experiment on a client is not over, so the report adds why the run is. */
  open?: boolean;
  /** A skip because the client lacks the feature, which is no fault. */
  lacking?: boolean;
}

interface Broken extends OutcomeDetails, Omit<Breach, "after"> {
  party?: Party;
  /** Trying it again would show nothing new, or is not ours to do. */
  final?: boolean;
}

export type Outcome =
  | (OutcomeDetails & { kind: "held"; message: string })
  | (OutcomeDetails & { kind: "inconclusive"; message: string })
  | (Broken & { kind: "broken" })
  | (OutcomeDetails & { kind: "skipped"; message: string; unlock?: string });

/** With an `answer` and an `assertion`, a pass can be written as a fixture. */
export const held = (message: string, details: OutcomeDetails = {}): Outcome => ({
  kind: "held",
  message,
  ...details,
});

export const broken = (message: string, details: Omit<Broken, "message"> = {}): Outcome => ({
  kind: "broken",
  ...details,
  message,
});

export const inconclusive = (message: string, details: OutcomeDetails = {}): Outcome => ({
  kind: "inconclusive",
  message,
  ...details,
});

/** `unlock` is the flag that would let it run. */
export const skipped = (message: string, unlock?: string): Outcome => ({
  kind: "skipped",
  message,
  unlock,
});

/** Ends an attempt early, from any depth. */
export class EndAttempt extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.message);
  }
}

/** The answer to a control. If it is no result, the attempt ends as inconclusive. */
export async function working(control: Answer | Promise<Answer>): Promise<Answer> {
  const answer = await control;
  if (answer.ok) return answer;
  throw new EndAttempt(inconclusive(`The control got ${gist(answer)}.`, { answer }));
}

/** The check must apply to the revision. */
export function resultOf(check: Check, revision: Revision, outcome: Outcome): Result {
  const closer = outcome.kind === "broken" && outcome.clause && cite(outcome.clause, revision);
  const clause = closer || citationFor(check, revision);
  if (!clause) throw new Error(`${check.id} has no clause in ${revision}`);
  const [first] = [(closer && outcome.clause) || check.clause].flat();
  const base: Omit<Result, "verdict"> = {
    check: check.id,
    title: check.title,
    party: check.party,
    ...(first?.binds === "authorization server" && { component: first.binds }),
    revision,
    ...(outcome.places?.length && { places: outcome.places }),
    message: outcome.message,
    clause,
    attempts: outcome.attempts ?? { made: 0, failed: 0 },
    evidence: outcome.evidence ?? {},
  };
  switch (outcome.kind) {
    case "held":
      return { ...base, verdict: "pass" };
    case "broken": {
      const verdict = severity(clause.level, check.atMost, outcome.atMost);
      const headline = outcome.headline ?? check.headline;
      return { ...base, verdict, headline, fix: outcome.fix ?? check.fix };
    }
    case "inconclusive":
      return { ...base, verdict: "inconclusive" };
    case "skipped":
      return { ...base, verdict: "skip", unlock: outcome.unlock };
  }
}
