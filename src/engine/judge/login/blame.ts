/** Whose fault it is that a login stopped. */
import { statusOf } from "../../../capture/login-facts.ts";
import { refusalIn } from "../../../capture/refusals.ts";
import { authorOfPage } from "../../../client/deployment.ts";
import type { Result } from "../../../results/result.ts";
import { blameAtAccess } from "./blame-access.ts";
import { blameAtDiscovery, blameAtEndpoint } from "./blame-steps.ts";
import { unsettled, type Blame } from "./parties.ts";
import type { LoginStop } from "./stop.ts";

/**
 * A breach is the cause only where it leads to such a stop: at one of `steps`, in that way, and
 * with an error that fits. The first that matches decides.
 */
const CAUSES: [check: string, steps: RegExp, how: RegExp, error?: RegExp][] = [
  ["auth/challenge-untouched", /metadata/, /./],
  ["client/follows-challenge", /metadata/, /./],
  ["auth/resource-matches", /metadata/, /left/],
  ["auth/authorization-servers", /metadata/, /./],
  ["auth/issuer-matches", /metadata/, /left/],
  ["auth/server-metadata", /server-metadata|registration/, /left/],
  ["auth/pkce", /server-metadata|registration/, /left/],
  ["auth/https", /server-metadata/, /left/],
  ["client/application-type", /registration/, /refused/, /redirect_uri/],
  ["auth/registration-response", /registration/, /malformed|left/],
  ["client/credentials-per-issuer", /authorization|token|refresh/, /refused/],
  ["client/redirect-registered", /authorization/, /refused/, /redirect|^4\d\d$/],
  ["client/pkce", /authorization|token/, /refused/, /pkce|challenge|invalid_request/i],
  ["client/login-urls", /authorization/, /refused/, /redirect|client/],
  ["auth/authorization-response", /authorization/, /malformed|left/],
  ["auth/iss", /authorization/, /left/],
  ["client/authenticates", /token|refresh/, /refused/, /invalid_(client|request)|^401$/],
  ["client/token-request", /token/, /refused/, /invalid_(grant|request)|unsupported|^4\d\d$/],
  ["client/refresh-replaced", /refresh/, /refused/, /invalid_grant/],
  ["client/refresh-grant-listed", /refresh/, /refused/, /unauthorized_client/],
  ["client/resource-parameter", /authorization|token|refresh/, /refused/, /target|resource/],
  ["auth/token-response", /token|refresh/, /malformed|left/],
  ["client/token-in-header", /access/, /refused/, /with 401/],
  ["client/token-used", /access/, /refused/, /with 401/],
  ["client/token-every-request", /access/, /refused/, /with 401/],
  ["client/steps-up", /access/, /refused/, /with 403/],
  ["client/keeps-scopes", /access/, /refused/, /with 403.*such refusals/],
];

/** Warnings that clients are not known to stop at. */
const ONLY_IF_FAILED = /^auth\/(registration-response|https)$/;

function brokenCause(stop: LoginStop, results: readonly Result[]): Result | undefined {
  const { event, step, how, summary } = stop;
  const words = event.type === "login" ? (event.error ?? "") : summary;
  const counts = ({ check, verdict, message }: Result) =>
    verdict === "fail" ||
    (verdict === "warn" && !ONLY_IF_FAILED.test(check) && !/has no iss\.$/.test(message)) ||
    (verdict === "advisory" && /^client\/(refresh-replaced|keeps-scopes)$/.test(check));
  return CAUSES.filter(
    ([, steps, hows, error]) => steps.test(step) && hows.test(how) && (error?.test(words) ?? true),
  ).flatMap(([check]) => results.filter((result) => result.check === check && counts(result)))[0];
}

function byIntermediary({ event: { exchange }, step }: LoginStop): Blame | undefined {
  const status = statusOf(exchange);
  const author = status >= 400 && authorOfPage(exchange.response?.body ?? "");
  // An authorization server may say 503 itself.
  if (refusalIn(exchange) === "gateway" && (status !== 503 || author)) {
    return unsettled(
      `A ${status} comes from a gateway that got no proper answer from the server behind it.`,
      "Look in the gateway's log for whether that server was up.",
    );
  }
  if (author) {
    return {
      party: "intermediary",
      reason: `That answer is a page of ${author}, so the request did not get through to the server behind it.`,
      fix: step.endsWith("metadata")
        ? "Have the proxy pass /.well-known/ on to the server, as it does the MCP endpoint."
        : "Have the proxy pass this request on, and exempt the OAuth endpoints from the rule that met it.",
    };
  }
  return undefined;
}

/** `results` are those of the rules, on the same traffic. */
export function blameFor(stop: LoginStop, results: readonly Result[]): Blame {
  const result = brokenCause(stop, results);
  if (result) {
    const { party, component, message: reason, fix = "" } = result;
    return { party, component, reason, fix, result };
  }
  const proxy = byIntermediary(stop);
  if (proxy) return proxy;
  const { event } = stop;
  if (event.type !== "login") return blameAtAccess(stop, event, results);
  if (stop.how === "unanswered") {
    return unsettled(
      "The address may be wrong or down, or the file may lack the answer's body.",
      "Run `mcp-witness login URL`, which takes the same steps and judges each.",
    );
  }
  return stop.step.endsWith("metadata")
    ? blameAtDiscovery(stop, event)
    : blameAtEndpoint(stop, event);
}
