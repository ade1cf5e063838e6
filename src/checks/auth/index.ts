import type { Area } from "../../engine/catalogue.ts";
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
  clauses: [discoveryClauses, loginClauses, tokenClauses],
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
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
