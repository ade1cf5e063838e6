import {
  editChallenge,
  editDocument,
  hide,
  RESOURCE_METADATA,
  SERVER_METADATA,
  TOKEN,
  withoutPointer,
} from "../../server/demo/modules/oauth.ts";
import type { Fault } from "../../server/demo/switches.ts";
import {
  editAnswer,
  emptyAnswer,
  intercept,
  messageIn,
  setHeader,
} from "../../server/demo/wrap.ts";
import { HEADER } from "../../spec/names.ts";
import { MODERN, revisionsWith, span } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { authFault } from "../common/faults.ts";
import { loginFaults } from "./login-faults.ts";

const FROM_NOVEMBER = span("2025-11-25");
const inResource = editDocument.bind(null, RESOURCE_METADATA);
const inServer = editDocument.bind(null, SERVER_METADATA);

export const faults: Fault[] = [
  authFault(
    "auth/challenge",
    "Sends its 401 with no WWW-Authenticate.",
    editChallenge(() => undefined),
  ),
  authFault(
    "auth/challenge-untouched",
    "Renames WWW-Authenticate, as some gateways do.",
    editAnswer((answer) => {
      answer.headers = answer.headers.map(([name, value]) => [
        name.replace(/^WWW-/, "X-Remapped-WWW-"),
        value,
      ]);
    }),
  ),
  authFault(
    "auth/status-401",
    "Answers 403 where a token is missing or wrong.",
    editAnswer((answer) => {
      if (answer.status === 401) answer.status = 403;
    }),
  ),
  authFault("auth/junk-token", "Takes any token at all.", {
    http: (request, next) =>
      next(
        header(request.headers, "authorization")
          ? setHeader(request, "Authorization", TOKEN)
          : request,
      ),
  }),
  authFault("auth/junk-token-500", "Answers 500 to a token that it cannot verify.", {
    trips: ["auth/junk-token"],
    ...editAnswer((answer, request) => {
      if (answer.status === 401 && header(request.headers, "authorization")) answer.status = 500;
    }),
  }),
  authFault("auth/every-request", "Wants no token from a request that has a session id.", {
    revisions: revisionsWith("sessions"),
    http: (request, next) =>
      next(
        header(request.headers, HEADER.session)
          ? setHeader(request, "Authorization", TOKEN)
          : request,
      ),
  }),
  authFault(
    "auth/insufficient-scope",
    "Refuses prompts/get for its scope, and does not say which is needed.",
    {
      revisions: FROM_NOVEMBER,
      ...intercept(
        (request) =>
          messageIn(request)?.value.method === "prompts/get" &&
          emptyAnswer(403, [["WWW-Authenticate", 'Bearer error="insufficient_scope"']]),
      ),
    },
  ),
  authFault("auth/oauth", "Wants a token, and publishes no way to get one.", {
    ...hide(/^\/\.well-known\//),
    fresh: () => editChallenge(() => "Bearer"),
  }),
  authFault(
    "auth/resource-metadata",
    "Points to metadata that it does not serve.",
    hide(/oauth-protected-resource/),
  ),
  authFault(
    "auth/resource-metadata-unnamed",
    "Leaves resource_metadata out of the challenge, which 2025-06-18 requires.",
    {
      trips: ["auth/resource-metadata"],
      revisions: ["2025-06-18"],
      setup: (definition) => void (definition.revisions = ["2025-06-18"]),
      ...editChallenge(withoutPointer),
    },
  ),
  authFault(
    "auth/metadata-locations",
    "Has its metadata at one well-known URL, and does not point to it.",
    {
      revisions: FROM_NOVEMBER,
      ...hide(/oauth-protected-resource\/./),
      fresh: () => editChallenge(withoutPointer),
    },
  ),
  authFault(
    "auth/resource-matches",
    "Names another endpoint as the resource.",
    inResource((document) => (document.resource = `${document.resource as string}/v2`)),
  ),
  authFault(
    "auth/authorization-servers",
    "Lists no authorization server.",
    inResource((document) => (document.authorization_servers = [])),
  ),
  authFault("auth/challenge-scope", "Names no scope in its challenge.", {
    revisions: FROM_NOVEMBER,
    ...editChallenge((challenge) => challenge.replace(/, scope=.*/, "")),
  }),
  authFault("auth/no-offline-access", "Lists offline_access as a scope of its own.", {
    revisions: MODERN,
    ...inResource((document) => (document.scopes_supported = ["offline_access"])),
  }),
  authFault(
    "auth/server-metadata",
    "Names an authorization server that has no metadata.",
    hide(/oauth-authorization-server/),
  ),
  authFault(
    "auth/issuer-matches",
    "Has another issuer in the metadata than the one listed.",
    inServer((document) => (document.issuer = `${document.issuer as string}/tenant`)),
  ),
  authFault(
    "auth/https",
    "Publishes a token endpoint on plain http.",
    inServer((document) => (document.token_endpoint = "http://login.invalid/token")),
  ),
  authFault("auth/pkce", "Lists no PKCE method.", {
    revisions: FROM_NOVEMBER,
    ...inServer((document) => delete document.code_challenge_methods_supported),
  }),
  authFault(
    "auth/client-registration",
    "Offers clients no way to register.",
    inServer((document) => {
      delete document.registration_endpoint;
      delete document.client_id_metadata_document_supported;
    }),
  ),
  authFault("auth/response-types", "Leaves response_types_supported out of the metadata.", {
    trips: ["auth/server-metadata"],
    ...inServer((document) => delete document.response_types_supported),
  }),
  authFault("auth/resource-parent", "Names only its origin as the resource.", {
    trips: ["auth/resource-matches"],
    ...inResource((document) => (document.resource = new URL(document.resource as string).origin)),
  }),
  ...loginFaults,
];
