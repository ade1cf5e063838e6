/** From the outcomes of an experiment's attempts to its outcome. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Answer } from "../../client/answer.ts";
import { isServersDoing } from "../../client/failure.ts";
import { trimmed } from "../judge/evidence.ts";
import { gist } from "../../client/gist.ts";
import type { Evidence } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import { type Outcome, inconclusive } from "../outcome.ts";

/** Of a pass we keep enough to write its fixture. */
const KEPT_OF_A_PASS = 600;

const REFUSALS = {
  redirect: "We were redirected",
  credentials: "We were asked for credentials",
  throttled: "We were throttled",
  gateway: "A gateway did not reach the server",
};

/** An answer that says nothing of the server's conformance neither passes nor fails a check. */
export function unlessInconclusive(outcome: Outcome, seesRefusals = false): Outcome {
  if (outcome.kind !== "held" && outcome.kind !== "broken") return outcome;
  const { answer } = outcome;
  if (!answer) return outcome;
  const refusal = seesRefusals ? undefined : refusalIn(answer.exchange);
  if (refusal) return inconclusive(`${REFUSALS[refusal]}: ${gist(answer)}.`, { answer });
  const { failure } = answer;
  if (!failure || answer.response || outcome.kind === "held") return outcome;
  const established = failure.kind === "timeout" ? answer.overtaken : isServersDoing(failure);
  return established || outcome.atMost === "advisory"
    ? outcome
    : inconclusive(`We could not tell, since ${failure.detail}.`, { answer });
}

/** Such an answer can hit any request of a server that is overloaded or has flaky parts. */
export function looksTransient({ status = 0, failure, code }: Answer): boolean {
  return status >= 500 || failure !== undefined || code === -32603;
}

export function combineAttempts(outcomes: Outcome[]): Outcome {
  const breaches = outcomes.filter((outcome) => outcome.kind === "broken");
  const passes = outcomes.filter((outcome) => outcome.kind === "held");
  const attempts = { made: breaches.length + passes.length, failed: breaches.length };
  const worst = breaches.find(({ atMost }) => !atMost) ?? breaches[0];
  if (worst) {
    const { message, headline, atMost, clause, fix } = worst;
    return {
      kind: "broken",
      message,
      headline,
      atMost,
      clause,
      fix,
      attempts,
      places: worst.places,
      evidence: evidenceOf(worst),
    };
  }
  const [pass] = passes;
  if (pass) {
    const evidence = pass.assertion === undefined ? {} : evidenceOf(pass, KEPT_OF_A_PASS);
    return { kind: "held", message: pass.message, places: pass.places, attempts, evidence };
  }
  const [first = inconclusive("It was not tried.")] = outcomes;
  if (first.kind === "skipped") return first;
  return { kind: "inconclusive", message: first.message, evidence: evidenceOf(first) };
}

function evidenceOf(outcome: Exclude<Outcome, { kind: "skipped" }>, limit?: number): Evidence {
  const { answer, control, contrast, marks, path, assertion, stderr, fixture, seed } = outcome;
  const keep = (steps?: Exchange[]) => steps?.map((step) => trimmed(step, marks, limit));
  const evidence: Evidence = {
    trial: keep(outcome.trial ?? answer?.steps),
    control: keep(control?.steps),
    contrast,
    marks,
    path,
    assertion,
    stderr,
    fixture,
    seed,
    burst: outcome.burst,
    together: outcome.together,
  };
  return Object.fromEntries(Object.entries(evidence).filter(([, value]) => value !== undefined));
}
