/** What only a dispute can show. Every other ruling names a check that `check` or `judge` has too. */
import type { Check } from "../../engine/check.ts";
import { rfcClauses } from "../http/rfc-clauses.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";

export const settleChecks = {
  served: {
    id: "settle/request-served",
    title: "A conforming request is served",
    headline: "A conforming request is not served",
    party: "server",
    clause: jsonrpcClauses.requestsAnswered,
    fix: "Find this request in the server's log, and handle it as the by-hand one is handled.",
  },
  forwarded: {
    id: "settle/headers-forwarded",
    title: "A proxy passes headers on",
    headline: "A proxy drops or changes headers",
    party: "intermediary",
    clause: rfcClauses.headersForwarded,
    fix: "Set the proxy to pass this header on unchanged, in both directions.",
  },
  relayed: {
    id: "settle/messages-relayed",
    title: "A proxy passes messages on",
    headline: "A proxy does not pass messages on as they were sent",
    party: "intermediary",
    clause: jsonrpcClauses.requestsAnswered,
    fix: "Find this request in the proxy's log, and exempt the MCP endpoint from the rule that met it.",
  },
} satisfies Record<string, Check>;
