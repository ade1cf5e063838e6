/** Settings that make a session fail although no program breaks a MUST. */
import type { Check } from "../../engine/check.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";

/** The ruling names the party that it has shown to hold the setting, which may be either. */
const setting = {
  party: "intermediary",
  clause: jsonrpcClauses.requestsAnswered,
  atMost: "warn",
} as const;

export const deploymentChecks = {
  affinity: {
    ...setting,
    id: "settle/session-affinity",
    title: "Each request reaches an instance that knows its session",
    headline: "Requests reach instances that do not know their session",
    fix: "Keep a session on one instance, or share the sessions.",
  },
  bodyLimit: {
    ...setting,
    id: "settle/body-limit",
    title: "The limit on a body admits the client's requests",
    headline: "A request's body is over a size limit",
    fix: "Raise the limit on a request's body.",
  },
  host: {
    ...setting,
    party: "server",
    id: "settle/host-allowed",
    title: "The server allows the name under which it is reached",
    headline: "The server does not allow the Host under which it is reached",
    fix: "Add the public name to the hosts that the server allows.",
  },
  address: {
    ...setting,
    id: "settle/endpoint-reachable",
    title: "The address that a client is given leads to the server",
    headline: "The address that the client is given does not lead to the server",
    fix: "Serve MCP at the public address itself, and name endpoints by their public path.",
  },
  delivery: {
    ...setting,
    id: "settle/stream-delivered",
    title: "Events reach the client when they are sent",
    headline: "A stream is held back until the client gives up",
    fix: "Turn off buffering and compression for text/event-stream.",
  },
  timeout: {
    ...setting,
    id: "settle/connection-kept",
    title: "A connection stays open until its answer is complete",
    headline: "A timeout closes the connection before the answer is complete",
    fix: "Raise the timeout, or send progress or comment lines while the server works.",
  },
  cors: {
    ...setting,
    party: "server",
    id: "settle/page-allowed",
    title: "A web page may read the answers that it is served",
    headline: "The browser keeps the answer from the page",
    fix: "Send Access-Control-Allow-Origin for the page's origin, and expose Mcp-Session-Id.",
  },
} satisfies Record<string, Check>;
