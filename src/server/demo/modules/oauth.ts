/** Puts the demo behind OAuth, with an authorization server on the same origin. */
import { header } from "../../../wire/headers.ts";
import { at, type JsonObject } from "../../../wire/json.ts";
import { OAUTH_METADATA } from "../../../wire/well-known.ts";
import type { IncomingRequest, Layer } from "../../kit/layer.ts";
import { USUAL_USER } from "../../oauth/authorize.ts";
import { protectedResource } from "../../oauth/resource.ts";
import { AuthorizationServer } from "../../oauth/server.ts";
import type { Module } from "../switches.ts";
import { editAnswer, emptyAnswer, intercept, jsonIn, messageIn, setHeader } from "../wrap.ts";

export { RESOURCE_METADATA } from "../../../wire/well-known.ts";
export const SERVER_METADATA = OAUTH_METADATA;

/** Tokens that are valid without a login, each for a user of its own. */
export const FIXED_TOKENS = { [USUAL_USER]: "mcp-witness-demo", bob: "mcp-witness-demo-bob" };
export const TOKEN = `Bearer ${FIXED_TOKENS[USUAL_USER]}`;
/** What a check needs to get in. */
export const LOGGED_IN = { target: { headers: { Authorization: TOKEN } } };
export const DEMO_CLIENT = {
  id: "demo-client",
  secret: "demo-client-secret",
  redirectUris: ["http://127.0.0.1/callback", "http://localhost/callback"],
};
const [READ, WRITE] = ["orders:read", "orders:write"];
const SCOPES = [READ, WRITE];

function scopesFor(request: IncomingRequest): string[] {
  const message = messageIn(request)?.value;
  const name = message?.method === "tools/call" && at(message, "params", "name");
  const tool = request.server.definition.tools.find(({ listing }) => listing.name === name);
  return tool && at(tool.listing, "annotations", "readOnlyHint") !== true ? SCOPES : [READ];
}

function fixedAccess(token: string) {
  const [subject] = Object.entries(FIXED_TOKENS).find(([, fixed]) => fixed === token) ?? [];
  if (subject === undefined) return undefined;
  const grant = { clientId: DEMO_CLIENT.id, subject, scopes: SCOPES };
  return { grant, scopes: SCOPES, expiresAt: Infinity };
}

export const oauth: Module = {
  name: "oauth",
  summary: `Wants a login, to which it consents by itself, or "Authorization: ${TOKEN}".`,
  transports: ["http"],
  fresh() {
    const issuer = new AuthorizationServer({ scopes: SCOPES, clients: [DEMO_CLIENT] });
    const resource = protectedResource({
      issuerFor: (request) => issuer.issuerFor(request),
      introspect: (token) => fixedAccess(token) ?? issuer.introspect(token),
      scopes: SCOPES,
      scopesFor,
    });
    return {
      http: (request, next) => issuer.http(request, async (inner) => resource.http(inner, next)),
    };
  },
};

/** Edits the JSON that is served at a path, in place. */
export function editDocument(
  path: string,
  edit: (document: JsonObject, request: IncomingRequest) => unknown,
): Pick<Layer, "http"> {
  return editAnswer((answer, request) => {
    const document = request.url.pathname.startsWith(path) ? jsonIn(answer) : undefined;
    if (!document) return;
    edit(document, request);
    answer.body = JSON.stringify(document);
  });
}

/** Rewrites the challenge of each 401. Return undefined to drop it. */
export function editChallenge(
  edit: (challenge: string) => string | undefined,
): Pick<Layer, "http"> {
  return editAnswer((answer) => {
    const challenge =
      answer.status === 401 ? header(answer.headers, "www-authenticate") : undefined;
    if (challenge !== undefined)
      answer.headers = setHeader(answer, "WWW-Authenticate", edit(challenge)).headers;
  });
}

/** Answers 404 on the paths that match. */
export function hide(paths: RegExp): Pick<Layer, "http"> {
  return intercept(({ url }) => paths.test(url.pathname) && emptyAnswer(404));
}

export const withoutPointer = (challenge: string) =>
  challenge.replace(/resource_metadata="[^"]*", /, "");
