/** What a client or a tool does that ends a session, where no rule of `judge` sees a breach. */
import type { Check } from "../../engine/check.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { lifecycleClauses } from "../lifecycle/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

export const conductChecks = {
  address: {
    id: "settle/client-address",
    title: "The client is set to the server's URL and transport",
    headline: "The client is set to a URL or transport that the server does not serve",
    party: "client",
    clause: jsonrpcClauses.requestsAnswered,
    atMost: "advisory",
    fix: "Correct the URL or the transport in the client's settings.",
  },
  patience: {
    id: "settle/client-timeout",
    title: "The client waits as long as the server needs",
    headline: "The client's timeout is shorter than the server needs",
    party: "client",
    clause: lifecycleClauses.timeouts,
    atMost: "advisory",
    fix: "Raise the client's timeout for this request, or ask for progress and restart the timeout at each report.",
  },
  goesOn: {
    id: "settle/client-goes-on",
    title: "The client acts on a conforming message",
    headline: "The client does not act on a conforming message",
    party: "client",
    clause: jsonrpcClauses.requestsAnswered,
    atMost: "warn",
    fix: "Find in the client's log what it made of this message.",
  },
  arguments: {
    id: "settle/tool-arguments",
    title: "A call's arguments fit the tool's inputSchema",
    headline: "A call's arguments do not fit the tool's inputSchema",
    party: "client",
    clause: toolClauses.inputsValidated,
    atMost: "warn",
    fix: "Send each argument with the type that the inputSchema gives it.",
  },
  toolWorks: {
    id: "settle/tool-works",
    title: "A tool works for every valid call",
    headline: "A tool fails for some valid calls",
    party: "server",
    clause: jsonrpcClauses.requestsAnswered,
    atMost: "warn",
    fix: "Find the failing calls in the server's log, and mend the tool's handler.",
  },
} satisfies Record<string, Check>;
