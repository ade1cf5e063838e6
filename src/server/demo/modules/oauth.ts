/** Puts the demo behind OAuth discovery. There is no login: one fixed token is valid. */
import { header } from "../../../wire/headers.ts";
import type { JsonObject } from "../../../wire/json.ts";
import type { HttpAnswer, HttpRequest, Layer } from "../../kit/layer.ts";
import type { Module } from "../switches.ts";
import { editAnswer, emptyAnswer, intercept, jsonAnswer, jsonIn, setHeader } from "../wrap.ts";

export const TOKEN = "Bearer mcp-witness-demo";
export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
export const SERVER_METADATA = "/.well-known/oauth-authorization-server";
/** What a check needs to get in. */
export const LOGGED_IN = { target: { headers: { Authorization: TOKEN } } };
const SCOPE = "orders:read";

const originOf = ({ headers, url }: HttpRequest) => `http://${header(headers, "host") ?? url.host}`;

function resourceMetadata(origin: string, path: string): JsonObject {
  return {
    resource: origin + path,
    authorization_servers: [origin],
    scopes_supported: [SCOPE, "orders:write"],
  };
}

function serverMetadata(origin: string): JsonObject {
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    response_types_supported: ["code"],
    code_challenge_methods_supported: ["S256"],
    client_id_metadata_document_supported: true,
  };
}

function answerOf(request: HttpRequest): HttpAnswer | undefined {
  const origin = originOf(request);
  const { pathname } = request.url;
  if (pathname.startsWith(RESOURCE_METADATA)) {
    return jsonAnswer(
      200,
      JSON.stringify(resourceMetadata(origin, pathname.slice(RESOURCE_METADATA.length))),
    );
  }
  if (pathname === SERVER_METADATA) return jsonAnswer(200, JSON.stringify(serverMetadata(origin)));
  if (pathname.startsWith("/.well-known/")) return emptyAnswer(404);

  const token = header(request.headers, "authorization");
  if (token === TOKEN || request.method === "OPTIONS") return undefined;
  const error = token === undefined ? "" : 'error="invalid_token", ';
  const pointer = `${origin}${RESOURCE_METADATA}${pathname}`;
  return emptyAnswer(401, [
    ["WWW-Authenticate", `Bearer ${error}resource_metadata="${pointer}", scope="${SCOPE}"`],
  ]);
}

export const oauth: Module = {
  name: "oauth",
  summary: `Publishes OAuth metadata, and lets in only "Authorization: ${TOKEN}".`,
  transports: ["http"],
  ...intercept(answerOf),
};

/** Edits one of the two documents in place. */
export function editDocument(
  path: string,
  edit: (document: JsonObject) => unknown,
): Pick<Layer, "http"> {
  return editAnswer((answer, { url }) => {
    const document = url.pathname.startsWith(path) ? jsonIn(answer) : undefined;
    if (!document) return;
    edit(document);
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
