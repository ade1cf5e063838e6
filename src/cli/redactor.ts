import { Redactor, secretsIn } from "../capture/redact.ts";
import { headersOf, isHttp, type Target } from "../client/target.ts";

/** Knows the secrets that the user gave us for a server. */
export function redactorFor(target: Target): Redactor {
  return new Redactor(
    isHttp(target) ? secretsIn(headersOf(target), target.url) : secretsIn([], "", target.env),
  );
}
