/** Everything that a server answers over HTTP: who may call, and which path is what. */
import { HEADER } from "../../../spec/names.ts";
import { has } from "../../../spec/revisions.ts";
import { header, type Header } from "../../../wire/headers.ts";
import { forbiddenBody, foreignCaller, type Allowed } from "../../listen.ts";
import { nest, type HttpAnswer, type IncomingRequest } from "../layer.ts";
import type { Server } from "../server.ts";
import { emptyAnswer, jsonAnswer } from "./answers.ts";
import { SseEndpoints } from "./http-sse.ts";
import { StreamableEndpoint } from "./streamable.ts";

export const PATHS = { streamable: "/mcp", stream: "/sse", messages: "/messages" } as const;

export type Site = (request: IncomingRequest) => Promise<HttpAnswer>;

function isStreamable({ definition }: Server): boolean {
  return definition.revisions.some((revision) => has(revision, "streamableHttp"));
}

/** The path that a client should be given. */
export function entryPath(server: Server): string {
  return isStreamable(server) ? PATHS.streamable : PATHS.stream;
}

export function siteOf(server: Server, allowed: Allowed): Site {
  const streamable = new StreamableEndpoint(server);
  const sse = new SseEndpoints(server, PATHS.messages);

  const route = async (request: IncomingRequest): Promise<HttpAnswer> => {
    const path = request.url.pathname.replace(/(.)\/$/, "$1");
    if (path === PATHS.streamable && isStreamable(server)) return streamable.handle(request);
    if (server.definition.revisions.some((revision) => !has(revision, "streamableHttp"))) {
      if (path === PATHS.stream) return sse.stream(request);
      if (path === PATHS.messages) return sse.post(request);
    }
    const body = `Not found. The MCP endpoint is ${entryPath(server)}.\n`;
    return { status: 404, headers: [["Content-Type", "text/plain"]], body };
  };

  const guarded: Site = async (request) => {
    const reason = foreignCaller(request.headers, allowed);
    if (reason !== undefined) return jsonAnswer(403, forbiddenBody(reason));
    const origin = header(request.headers, "origin");
    if (origin === undefined) return route(request);
    const answer = request.method === "OPTIONS" ? preflight(request) : await route(request);
    return { ...answer, headers: [...answer.headers, ...sharedWith(origin)] };
  };

  return nest(
    server.layers,
    guarded,
    (layer, next) =>
      layer.http && (async (request) => layer.http?.(request, next) ?? next(request)),
  );
}

function preflight({ headers }: IncomingRequest): HttpAnswer {
  return emptyAnswer(204, [
    ["Access-Control-Allow-Methods", "GET, POST, DELETE"],
    ["Access-Control-Allow-Headers", header(headers, "access-control-request-headers") ?? "*"],
  ]);
}

function sharedWith(origin: string): Header[] {
  return [
    ["Access-Control-Allow-Origin", origin],
    ["Access-Control-Expose-Headers", HEADER.session],
    ["Vary", "Origin"],
  ];
}
