import type { Area } from "../../engine/catalogue.ts";
import { authorizationResponse, iss } from "./authorization-endpoint.ts";
import {
  https,
  issuerMatches,
  pkce,
  registration,
  serverMetadata,
} from "./authorization-server.ts";
import { challenge, challengeUntouched, insufficientScope } from "./challenges.ts";
import { discoveryClauses } from "./clauses.ts";
import { loginClauses } from "./login-clauses.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { registrationResponse } from "./registration-endpoint.ts";
import { refreshRotated, tokenError, tokenNotCached, tokenResponse } from "./token-endpoint.ts";
import { audience, scopeRefusal, tokenInQuery } from "./access-probes.ts";
import { codeOnce, loopbackPort, pkceEnforced, redirectValidated } from "./code-probes.ts";
import { sessionOfOther, taskOfOther } from "./other-login.ts";
import { refresh, refreshOnce } from "./refresh-probes.ts";
import { everyRequest, junkToken, unauthorized } from "./refusals.ts";
import {
  challengeScope,
  everyWay,
  findable,
  listsServers,
  namesResource,
  noOfflineAccess,
  usesOAuth,
} from "./resource-metadata.ts";
import { tokenClauses } from "./token-clauses.ts";

export const area: Area = {
  clauses: [discoveryClauses, loginClauses, tokenClauses, oauthClauses],
  checks: [
    unauthorized,
    junkToken,
    everyRequest,
    usesOAuth,
    findable,
    everyWay,
    namesResource,
    listsServers,
    challengeScope,
    noOfflineAccess,
    serverMetadata,
    issuerMatches,
    https,
    pkce,
    registration,
    challenge,
    challengeUntouched,
    insufficientScope,
    registrationResponse,
    authorizationResponse,
    iss,
    tokenResponse,
    tokenNotCached,
    tokenError,
    refreshRotated,
    redirectValidated,
    loopbackPort,
    pkceEnforced,
    codeOnce,
    refresh,
    refreshOnce,
    audience,
    scopeRefusal,
    tokenInQuery,
    sessionOfOther,
    taskOfOther,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
