/** What only a dispute can show. Every other ruling names a check that `check` or `judge` has too. */
import type { Check } from "./check.ts";
import { jsonrpcClauses } from "../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../spec/clauses/protocol/lifecycle.ts";
import { rfcClauses } from "../spec/clauses/protocol/rfc.ts";

export const settleChecks = {
  served: {
    id: "settle/request-served",
    title: "A conforming request is served",
    party: "server",
    clause: jsonrpcClauses.requestsAnswered,
    fix: "Find this request in the server's log, and handle it as the by-hand one is handled.",
  },
  opened: {
    id: "settle/handshake-sent",
    title: "A session begins with the handshake",
    party: "client",
    clause: lifecycleClauses.initializeFirst,
    fix: "Send `initialize`, then `notifications/initialized`, and only then other requests.",
  },
  forwarded: {
    id: "settle/headers-forwarded",
    title: "A proxy passes headers on",
    party: "intermediary",
    clause: rfcClauses.headersForwarded,
    fix: "Set the proxy to pass this header on unchanged, in both directions.",
  },
  relayed: {
    id: "settle/messages-relayed",
    title: "A proxy passes messages on",
    party: "intermediary",
    clause: jsonrpcClauses.requestsAnswered,
    fix: "Find this request in the proxy's log, and exempt the MCP endpoint from the rule that met it.",
  },
} satisfies Record<string, Check>;
