/** What the modern era asks of every request, and adds to every result. */
import { ERROR, HEADER, META } from "../../spec/names.ts";
import { eraOf, isRevision, LEGACY, MODERN, type Revision } from "../../spec/revisions.ts";
import { header, headerValues, sameName, type Header } from "../../wire/headers.ts";
import { annotationsIn } from "../../wire/annotations.ts";
import { at, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Message, Request } from "../../wire/jsonrpc.ts";
import { agrees, mirrorsOf } from "../../wire/mirrored.ts";
import { LOG_LEVELS, type Call } from "./call.ts";
import type { ServerDefinition } from "./definition.ts";
import type { ReplyRoute } from "./layer.ts";
import { invalidParams, RpcError } from "./rpc.ts";
import type { ClientIdentity } from "./session.ts";

const CACHEABLE =
  /^(server\/discover|resources\/read|(tools|prompts|resources(\/templates)?)\/list)$/;

export function newestFirst(revisions: readonly Revision[]): Revision[] {
  return [...revisions].sort().reverse();
}

/** The newest of some revisions that the server speaks. */
export function newest(
  definition: ServerDefinition,
  among: readonly Revision[],
): Revision | undefined {
  return newestFirst(among).find((revision) => definition.revisions.includes(revision));
}

/** A server of both eras goes by how the client speaks. */
export function isModern(
  definition: ServerDefinition,
  message: Message | undefined,
  { http, session, transport }: Pick<ReplyRoute, "http" | "session" | "transport">,
): boolean {
  if (transport === "sse" || !newest(definition, MODERN)) return false;
  if (!newest(definition, LEGACY)) return true;
  const method = stringAt(message?.value, "method");
  const meta = objectAt(message?.value, "params", "_meta") ?? {};
  const stated = http && header(http.headers, HEADER.version);
  if (isRevision(stated) && eraOf(stated) === "modern" && method !== "initialize") return true;
  if (LEGACY.includes(meta[META.version] as Revision) && method === "initialize") return false;
  if (META.version in meta || META.clientCapabilities in meta) return true;
  // On stdio, before any handshake, a bare request can only be a modern one that lacks its fields.
  const bare = transport === "stdio" && !session?.revision && message?.kind === "request";
  return bare && method !== "initialize" && method !== "ping";
}

/** The revision and the client of a modern request. It throws the error that a flawed one gets. */
export function admit(
  definition: ServerDefinition,
  request: Request,
  headers: Header[] | undefined,
): { revision: Revision; client: ClientIdentity } {
  const meta = objectAt(request.params, "_meta");
  const version = stringAt(meta, META.version);
  const capabilities = objectAt(meta, META.clientCapabilities);
  if (request.method === "initialize" && version === undefined) {
    throw unsupported(definition, stringAt(request.params, "protocolVersion") ?? "none");
  }
  if (version === undefined || !capabilities) {
    const missing = version === undefined ? META.version : META.clientCapabilities;
    throw new RpcError(ERROR.invalidParams, `params._meta lacks ${missing}.`, { status: 400 });
  }
  const mismatch = headers && headerMismatch(definition, request, headers);
  if (mismatch) throw new RpcError(ERROR.headerMismatch, mismatch, { status: 400 });
  if (!isRevision(version) || !newest(definition, [version]) || eraOf(version) !== "modern") {
    throw unsupported(definition, version);
  }
  const level = at(meta, META.logLevel);
  if (level !== undefined && !LOG_LEVELS.includes(level)) throw invalidParams("Unknown log level.");
  return { revision: version, client: { info: objectAt(meta, META.clientInfo), capabilities } };
}

function unsupported({ revisions }: ServerDefinition, requested: string): RpcError {
  const supported = newestFirst(revisions).filter((revision) => revision !== requested);
  const message = `Unsupported protocol version. This server speaks ${supported.join(", ")}.`;
  return new RpcError(ERROR.unsupportedVersion, message, {
    data: { supported, requested },
    status: 400,
  });
}

/** The input schema of the tool that a message calls. */
export function schemaFor({ tools }: ServerDefinition, message: JsonObject): unknown {
  if (message.method !== "tools/call") return undefined;
  const name = at(message, "params", "name");
  return tools.find(({ listing }) => listing.name === name)?.listing.inputSchema;
}

function headerMismatch(
  definition: ServerDefinition,
  { value }: Request,
  headers: Header[],
): string | undefined {
  const schema = schemaFor(definition, value);
  const mirrors = mirrorsOf(value, schema);
  for (const mirror of mirrors) {
    const received = headerValues(headers, mirror.name);
    if (received.length === 0) return `The ${mirror.name} header is missing.`;
    // Only names and parameters may be written in Base64.
    const plain = mirror.name === HEADER.version || mirror.name === HEADER.method;
    if (!received.every((text) => (plain ? text === mirror.source : agrees(text, mirror)))) {
      return `The ${mirror.name} header does not match the body.`;
    }
  }
  const stray = annotationsIn(schema)
    .map(({ name }) => HEADER.paramPrefix + name)
    .find((name) => header(headers, name) && !mirrors.some((m) => sameName(m.name, name)));
  return stray && `The ${stray} header has no argument in the body.`;
}

export function finish({ method, params, server }: Call, result: JsonObject): JsonObject {
  const { cache, info } = server.definition;
  const resultType = result.resultType ?? "complete";
  const retried = params.inputResponses !== undefined || params.requestState !== undefined;
  const hints = retried ? { ttlMs: 0, cacheScope: "private" } : cache;
  return {
    resultType,
    ...(resultType === "complete" && CACHEABLE.test(method) && hints),
    ...result,
    _meta: { [META.serverInfo]: info, ...objectAt(result, "_meta") },
  };
}
