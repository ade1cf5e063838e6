/** From the findings of an experiment's attempts to its outcome. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Answer } from "../../client/answer.ts";
import { isServersDoing } from "../../client/failure.ts";
import type { Outcome } from "../check.ts";
import { trimmed } from "../judge/evidence.ts";
import { gist } from "../../client/gist.ts";
import type { Evidence } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import { inconclusive, type Finding } from "../finding.ts";

/** Of a pass we keep enough to write its fixture. */
const KEPT_OF_A_PASS = 600;

const REFUSALS = {
  redirect: "We were redirected",
  credentials: "We were asked for credentials",
  throttled: "We were throttled",
  gateway: "A gateway did not reach the server",
};

/** An answer that says nothing of the server's conformance neither passes nor fails a check. */
export function vetted(finding: Finding, seesRefusals = false): Finding {
  if (finding.kind !== "held" && finding.kind !== "broken") return finding;
  const { answer } = finding;
  if (!answer) return finding;
  const refusal = seesRefusals ? undefined : refusalIn(answer.exchange);
  if (refusal) return inconclusive(`${REFUSALS[refusal]}: ${gist(answer)}.`, { answer });
  const { failure } = answer;
  if (!failure || answer.response || finding.kind === "held") return finding;
  const established = failure.kind === "timeout" ? answer.overtaken : isServersDoing(failure);
  return established || finding.atMost === "advisory"
    ? finding
    : inconclusive(`We could not tell, since ${failure.detail}.`, { answer });
}

/** Such an answer can hit any request of a server that is overloaded or has flaky parts. */
export function looksTransient({ status = 0, failure, code }: Answer): boolean {
  return status >= 500 || failure !== undefined || code === -32603;
}

export function outcomeOf(findings: Finding[]): Outcome {
  const breaches = findings.filter((finding) => finding.kind === "broken");
  const passes = findings.filter((finding) => finding.kind === "held");
  const attempts = { made: breaches.length + passes.length, failed: breaches.length };
  const worst = breaches.find(({ atMost }) => !atMost) ?? breaches[0];
  if (worst) {
    const { message, atMost, clause, fix } = worst;
    return { kind: "broken", message, atMost, clause, fix, attempts, evidence: evidenceOf(worst) };
  }
  const [pass] = passes;
  if (pass) {
    const evidence = pass.assertion === undefined ? {} : evidenceOf(pass, KEPT_OF_A_PASS);
    return { kind: "held", message: pass.message, attempts, evidence };
  }
  const [first = inconclusive("It was not tried.")] = findings;
  if (first.kind === "skipped") return first;
  return { kind: "inconclusive", message: first.message, evidence: evidenceOf(first) };
}

function evidenceOf(finding: Exclude<Finding, { kind: "skipped" }>, limit?: number): Evidence {
  const { answer, control, contrast, marks, path, assertion, stderr, fixture, seed } = finding;
  const keep = (steps?: Exchange[]) => steps?.map((step) => trimmed(step, marks, limit));
  const evidence: Evidence = {
    trial: keep(finding.trial ?? answer?.steps),
    control: keep(control?.steps),
    contrast,
    marks,
    path,
    assertion,
    stderr,
    fixture,
    seed,
  };
  return Object.fromEntries(Object.entries(evidence).filter(([, value]) => value !== undefined));
}
