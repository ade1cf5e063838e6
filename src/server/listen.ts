/** Every listener of ours: bound to loopback, and closed to other sites' pages. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Server } from "node:net";
import { codeOf, messageOf, WitnessError } from "../errors.ts";
import { MEDIA } from "../spec/names.ts";
import { fromRaw, headerValues, type Header } from "../wire/headers.ts";
import { isLoopback } from "../wire/hosts.ts";

export interface Allowed {
  /** Origins to serve besides those on loopback, such as `https://app.example`. */
  allowOrigins?: readonly string[];
  /** Names to answer to besides those of loopback, such as the one that a proxy passes on. */
  allowHosts?: readonly string[];
}

export interface ListenOptions extends Allowed {
  /** Any free port, unless given. */
  port?: number;
  /** Ends the returned URL. The handler gets every path all the same. */
  path?: string;
  /** For a handler that calls `foreignCaller` itself. */
  unguarded?: boolean;
  onRefused?: (reason: string) => void;
  /** The option that chose the port, if that is not `--port`. */
  portFlag?: string;
}

export interface Listener {
  url: string;
  /** Stops listening, and cuts the connections that are still open. */
  close(): Promise<void>;
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;

const HOST = "127.0.0.1";
/** Longer than clients keep an idle connection, so that none reuses one just as we close it. */
const KEEP_ALIVE_MS = 120_000;

export async function listen(handler: Handler, options: ListenOptions = {}): Promise<Listener> {
  const { port = 0, path = "", unguarded, onRefused } = options;
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const reason = unguarded ? undefined : foreignCaller(fromRaw(request.rawHeaders), options);
    if (reason === undefined) return handler(request, response);
    onRefused?.(reason);
    response.writeHead(403, { "Content-Type": MEDIA.json }).end(forbiddenBody(reason));
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    serve(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(500, { "Content-Type": "text/plain" }).end(messageOf(error));
    });
  });
  return {
    url: (await bindLoopback(server, port, options.portFlag)) + path,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

/** Starts a server on loopback, and returns its origin. */
export async function bindLoopback(server: Server, port: number, flag = "--port"): Promise<string> {
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (error) {
    throw cannotListen(port, flag, error);
  }
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}

/**
 * Why a request is refused, if it is. A page on another site gives itself away by its `Origin`,
 * or, once it has pointed its own name at this machine, by its `Host`.
 */
export function foreignCaller(headers: readonly Header[], allowed: Allowed): string | undefined {
  const { allowOrigins = [], allowHosts = [] } = allowed;
  const origin = headerValues(headers, "origin").find(
    (value) => !isLoopback(hostnameOf(value)) && !allowOrigins.some((o) => sameOrigin(o, value)),
  );
  if (origin !== undefined) return `The origin ${origin} is not allowed.`;
  const host = headerValues(headers, "host").find((value) => {
    const name = hostnameOf(`http://${value}`);
    return !isLoopback(name) && !allowHosts.some((h) => name && hostnameOf(`http://${h}`) === name);
  });
  return host === undefined ? undefined : `The host ${host} is not allowed.`;
}

export function forbiddenBody(reason: string): string {
  return JSON.stringify({ jsonrpc: "2.0", error: { code: 403, message: reason } });
}

function hostnameOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname : "";
}

function sameOrigin(allowed: string, origin: string): boolean {
  return allowed.replace(/\/$/, "").toLowerCase() === origin.toLowerCase();
}

const LISTEN_CAUSES: Record<string, string> = {
  EADDRINUSE: "another program is using it",
  EACCES: "permission denied",
};

function cannotListen(port: number, flag: string, error: unknown): WitnessError {
  return new WitnessError(
    `Cannot listen on port ${port}: ${LISTEN_CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}.`,
    `Choose another with ${flag}, or give ${flag === "--port" ? flag : "port"} 0 for any free one.`,
  );
}
