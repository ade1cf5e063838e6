import type { DeclaredCheck } from "../../../engine/catalogue.ts";
import {
  followsChallenge,
  loginState,
  loginUrls,
  pkce,
  resourceParameter,
} from "./authorization.ts";
import { credentialsPerIssuer, loginRetryLimit, renewsToken, stepsUp } from "./probe/later.ts";
import {
  acceptsLoginAnswers,
  findsResourceMetadata,
  findsServerMetadata,
  logsIn,
  logsInAtOldServer,
  tokenEndpointMethods,
  usesGivenCredentials,
} from "./probe/logging-in.ts";
import {
  checksIss,
  checksIssuer,
  checksPkceSupport,
  checksResource,
  checksState,
} from "./probe/stopping.ts";
import {
  applicationType,
  redirectRegistered,
  refreshGrantListed,
  usesClientDocument,
} from "./registration.ts";
import { keepsScopes, loginScope } from "./scopes.ts";
import { authenticates, refreshReplaced, tokenRequest } from "./token-requests.ts";
import { tokenEveryRequest, tokenInHeader, tokenUsed } from "./tokens.ts";

export const loginChecks: DeclaredCheck[] = [
  logsIn,
  // A client may hang in these, so they start first.
  checksResource,
  checksIssuer,
  checksPkceSupport,
  checksIss,
  checksState,
  stepsUp,
  loginRetryLimit,
  renewsToken,
  credentialsPerIssuer,
  usesGivenCredentials,
  findsResourceMetadata,
  findsServerMetadata,
  logsInAtOldServer,
  tokenEndpointMethods,
  acceptsLoginAnswers,
  tokenInHeader,
  tokenEveryRequest,
  tokenUsed,
  followsChallenge,
  pkce,
  resourceParameter,
  loginState,
  loginUrls,
  loginScope,
  keepsScopes,
  applicationType,
  redirectRegistered,
  refreshGrantListed,
  usesClientDocument,
  authenticates,
  tokenRequest,
  refreshReplaced,
];
