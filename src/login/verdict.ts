/** What a report says about a login: what it got, or the step, party and clause at which it stopped. */
import type { LoginFailure } from "../client/oauth/failure.ts";
import { RULES } from "../checks/index.ts";
import type { LoginStepName, LoginSummary } from "../results/login.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { brief } from "../wire/json.ts";
import type { LoginFlow } from "./flow.ts";
import type { StoredLogin } from "./format.ts";

export const LOGIN_RULES = RULES.filter(({ id }) => id.startsWith("auth/"));

const STEPS: Record<LoginStepName, { name: string; ofIssuer?: boolean }> = {
  challenge: { name: "the first request" },
  "resource-metadata": { name: "the resource's metadata" },
  "server-metadata": { name: "the authorization server's metadata", ofIssuer: true },
  registration: { name: "the registration", ofIssuer: true },
  authorization: { name: "the authorization request", ofIssuer: true },
  token: { name: "the token request", ofIssuer: true },
  refresh: { name: "the refresh", ofIssuer: true },
  access: { name: "the first use of the token" },
};

export function accountOf(
  flow: LoginFlow,
  judged: Result[],
  failure: LoginFailure | undefined,
  signal?: AbortSignal,
): Pick<Report, "results" | "notes" | "problem" | "login"> {
  const results = judged.filter(({ verdict }) => verdict !== "skip");
  const login = summaryOf(flow.login);
  const notes = [...(flow.login ? [successWords(flow.login)] : []), ...flow.notes];
  if (!failure) return { results, notes, login };
  if (signal?.aborted) {
    const problem = { cause: "The login was interrupted.", next: "Run it again." };
    return { results, notes, login, problem };
  }
  const { step, message, details } = failure;
  const { party = "undetermined" } = details;
  const component = party === "server" && STEPS[step].ofIssuer ? "authorization server" : undefined;
  const cause = [
    `The login stopped at ${STEPS[step].name}.`,
    message,
    `Party: ${party}${component ? ` (its ${component})` : ""}.`,
  ].join(" ");
  const problem = { cause, next: details.next };
  return { results, notes, problem, login: { ...login, stopped: { step, party, component } } };
}

function summaryOf(login: StoredLogin | undefined): LoginSummary {
  if (!login) return { stored: false };
  const { expiresAt, scopes = login.scopes } = login.tokens;
  return {
    stored: true,
    issuer: login.server.issuer,
    resource: login.resource,
    clientId: login.client.id,
    scopes,
    expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
  };
}

function successWords(login: StoredLogin): string {
  const { scopes = [], expiresAt } = summaryOf(login);
  const scope = scopes.length > 0 ? `, with the scope ${brief(scopes.join(" "), 200)}` : "";
  const future =
    login.tokens.refresh || login.grantType === "client_credentials"
      ? "The token is renewed as needed."
      : `There is no refresh token, so log in again ${expiresAt ? `after ${expiresAt}` : "when it expires"}.`;
  return `Logged in at ${brief(login.server.issuer, 120)}${scope}. Other commands now use this login. ${future}`;
}
