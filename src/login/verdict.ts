/** What a report says about a login: what it got, or the step, party and clause at which it stopped. */
import type { LoginFailure } from "../client/oauth/failure.ts";
import { discoveryClauses } from "../checks/auth/clauses.ts";
import { oauthClauses } from "../checks/auth/oauth-clauses.ts";
import { RULES } from "../checks/index.ts";
import { LOGIN_STEP_NAMES } from "../results/login-steps.ts";
import type { LoginStepName, LoginSummary } from "../results/login.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { cite } from "../spec/cite.ts";
import type { Clause } from "../spec/clause.ts";
import { LATEST } from "../spec/revisions.ts";
import { brief } from "../wire/json.ts";
import type { LoginFlow } from "./flow.ts";
import type { StoredLogin } from "./format.ts";

export const LOGIN_RULES = RULES.filter(({ id }) => id.startsWith("auth/"));

interface Step {
  /** It is the authorization server that answers. */
  ofIssuer?: boolean;
  /** The checks whose breach can stop a login here. */
  checks: string[];
  /** What governs the step, if no such check is broken. */
  clause: Clause;
}

const TOKEN_STEP = {
  ofIssuer: true,
  checks: ["token-response", "token-error"],
  clause: oauthClauses.tokenResponse,
};

const STEPS: Record<LoginStepName, Step> = {
  challenge: { checks: [], clause: discoveryClauses.statusCodes },
  "resource-metadata": {
    checks: ["resource-matches", "authorization-servers"],
    clause: oauthClauses.resourceDocument,
  },
  "server-metadata": {
    ofIssuer: true,
    checks: ["issuer-matches", "pkce", "server-metadata"],
    clause: oauthClauses.metadataDocument,
  },
  registration: {
    ofIssuer: true,
    checks: ["registration-response", "https"],
    clause: oauthClauses.registrationResponse,
  },
  authorization: {
    ofIssuer: true,
    checks: ["authorization-response", "iss", "https", "server-metadata"],
    clause: oauthClauses.authorizationResponse,
  },
  token: {
    ...TOKEN_STEP,
    checks: [...TOKEN_STEP.checks, "https", "server-metadata"],
  },
  refresh: TOKEN_STEP,
  access: {
    checks: ["insufficient-scope"],
    clause: oauthClauses.headerAccepted,
  },
};

/** The broken clause that accounts for a step's failure, or else the one that governs the step. */
function clauseFor({ checks, clause }: Step, results: Result[]) {
  const suspects = checks.flatMap((name) =>
    results.filter(({ check }) => check === `auth/${name}`),
  );
  const cause = ["fail", "warn"].flatMap((verdict) =>
    suspects.filter((one) => one.verdict === verdict),
  )[0];
  const citation = cause?.clause ?? cite(clause, LATEST.legacy);
  const words =
    citation &&
    `${cause ? "Broken clause" : "Clause for this step"}: ${citation.document}, ${citation.url}`;
  return { citation, words };
}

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
  const { citation: clause, words = [] } = clauseFor(STEPS[step], results);
  const cause = [
    `The login stopped at ${LOGIN_STEP_NAMES[step]}.`,
    message,
    `Party: ${party}${component ? ` (its ${component})` : ""}.`,
    words,
  ]
    .flat()
    .join(" ");
  const problem = { cause, next: details.next };
  return {
    results,
    notes,
    problem,
    login: { ...login, stopped: { step, party, component, clause } },
  };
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
