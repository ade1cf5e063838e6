/** A login that fails although no rule of `judge` is broken. */
import type { Check } from "../../engine/check.ts";
import type { LoginStop } from "../../engine/judge/login/stop.ts";
import type { Party } from "../../results/result.ts";
import type { Clause } from "../../spec/clause.ts";
import { discoveryClauses } from "../auth/clauses.ts";
import { loginClauses } from "../auth/login-clauses.ts";
import { oauthClauses } from "../auth/oauth-clauses.ts";
import { clientLoginClauses } from "../client/login/clauses.ts";

const served = {
  id: "settle/login-served",
  title: "A conforming login gets the client in",
  headline: "A conforming login does not get the client in",
  party: "server",
  clause: oauthClauses.headerAccepted,
  // A server may refuse whom it likes, so a refusal breaks no MUST.
  atMost: "warn",
  fix: "Find the refused request in the log of the server or of its authorization server.",
} satisfies Check;

const completed = {
  id: "settle/login-completed",
  title: "A client's login follows what the server publishes",
  headline: "A client's login departs from what the server publishes",
  party: "client",
  clause: [discoveryClauses.challengeFollowed, discoveryClauses.serverMetadataSought],
  atMost: "warn",
  fix: "Take the resource, the scopes and the methods from the challenge and the metadata.",
} satisfies Check;

/** What governs the server's side of each step. */
const OF_SERVER: Record<LoginStop["step"], Clause> = {
  "resource-metadata": discoveryClauses.resourceMetadata,
  "server-metadata": oauthClauses.metadataDocument,
  registration: oauthClauses.registrationResponse,
  authorization: oauthClauses.authorizationResponse,
  token: oauthClauses.tokenResponse,
  refresh: oauthClauses.refreshAnswered,
  access: oauthClauses.headerAccepted,
};

/** The clause that is closest to a stop. It governs that step, and need not be broken. */
export function clauseAt({ step, code }: LoginStop, party: Party): Clause | undefined {
  if (party !== "client") return OF_SERVER[step];
  if (code === "invalid_scope") return clientLoginClauses.scopeSelection;
  if (code === "invalid_target") return loginClauses.resourceNamesServer;
  if (code === "insufficient_scope") return clientLoginClauses.stepUp;
  if (step === "registration") return loginClauses.registered;
  return step === "token" ? clientLoginClauses.authenticates : undefined;
}

export const loginRulings = { served, completed };
