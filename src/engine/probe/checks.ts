/** The checks that only a server can make of a client. `probe` applies the client rules besides. */
import type { Check } from "../check.ts";
import { dropsInvalidTools } from "../../judge/rules/client/metadata.ts";
import type { Clause } from "../../spec/clause.ts";
import { promptClauses } from "../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../spec/clauses/features/tools.ts";
import { cancellationClauses } from "../../spec/clauses/protocol/cancellation.ts";
import { headerClauses } from "../../spec/clauses/protocol/headers.ts";
import { httpClauses } from "../../spec/clauses/protocol/http.ts";
import { jsonrpcClauses } from "../../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../../spec/clauses/protocol/lifecycle.ts";
import { metaClauses } from "../../spec/clauses/protocol/meta.ts";
import { progressClauses } from "../../spec/clauses/protocol/progress.ts";
import { rfcClauses } from "../../spec/clauses/protocol/rfc.ts";
import { roundTripClauses } from "../../spec/clauses/protocol/round-trips.ts";
import { sessionClauses } from "../../spec/clauses/protocol/sessions.ts";
import { streamClauses } from "../../spec/clauses/protocol/streams.ts";
import { versioningClauses } from "../../spec/clauses/protocol/versioning.ts";
import { LEGACY, revisionsWith } from "../../spec/revisions.ts";

export interface ClientCheck extends Check {
  /** Its row in the table of declared and observed. */
  feature: string;
  /** An ability, which one showing proves. For other checks, one breach outweighs any passes. */
  ability?: boolean;
}

const check = (parts: Omit<ClientCheck, "party">): ClientCheck => ({ party: "client", ...parts });

const listChanged = (kind: string, clause: Clause) =>
  check({
    id: `client/${kind}-list-changed`,
    title: `A notification makes the client re-read its ${kind}`,
    feature: `${kind}/list_changed`,
    clause,
    atMost: "advisory",
    ability: true,
    fix: `On notifications/${kind}/list_changed, send ${kind}/list. From 2026-07-28, subscribe to it with subscriptions/listen.`,
  });

const serves = (capability: string, revisions?: Check["revisions"]) =>
  check({
    id: `client/serves-${capability}`,
    title: `A client that declares ${capability} provides it`,
    feature: capability,
    clause: [lifecycleClauses.capabilitiesRespected, roundTripClauses.inputsSupplied],
    revisions,
    atMost: "warn",
    explainedBy: ["client/round-trip-retry"],
    fix: `Handle requests for ${capability}, or do not declare it.`,
  });

const HTTP = ["http"] as const;

export const CLIENT = {
  tools: listChanged("tools", toolClauses.changeAnnounced),
  prompts: listChanged("prompts", promptClauses.changeAnnounced),
  resources: listChanged("resources", resourceClauses.changeAnnounced),
  roots: serves("roots"),
  sampling: serves("sampling"),
  elicitation: serves("elicitation", revisionsWith("elicitation")),
  ping: check({
    id: "client/ping-answered",
    title: "The client answers a ping",
    feature: "ping",
    clause: lifecycleClauses.pingAnswered,
    explainedBy: ["client/ping-result"],
    fix: "Read the server's requests, on the GET stream too, and answer ping with the result {}.",
  }),
  stringIds: check({
    id: "client/string-ids",
    title: "A request with a string id is answered",
    feature: "string ids",
    clause: jsonrpcClauses.anyIdAccepted,
    revisions: LEGACY,
    explainedBy: ["client/id-echoed", "client/ping-result"],
    fix: "Keep a request's id as it came, whether it is a string or a number.",
  }),
  progress: check({
    id: "client/asks-for-progress",
    title: "The client asks for the progress of a call",
    feature: "progress",
    clause: progressClauses.sent,
    ability: true,
    fix: "Put a progressToken in the _meta of tools/call, so that a long call does not look dead.",
  }),
  cancellation: check({
    id: "client/cancels-calls",
    title: "The client cancels a call that it gives up",
    feature: "cancellation",
    clause: [streamClauses.cancelExplicitly, cancellationClauses.ownRequest],
    atMost: "warn",
    fix: "Send notifications/cancelled. Before 2026-07-28, a closed connection cancels nothing.",
  }),
  noLoop: check({
    id: "client/no-loop",
    title: "The client comes to an end",
    feature: "finishes without looping",
    clause: rfcClauses.tooManyRequests,
    fix: "Stop once a request has its answer, and put a limit and a growing delay on retries.",
  }),
  jsonAnswers: check({
    id: "client/reads-json-answers",
    title: "The client reads answers that come as JSON",
    feature: "JSON answers",
    clause: httpClauses.bothAnswersRead,
    transports: HTTP,
    fix: "Choose how to read each answer by its Content-Type.",
  }),
  sseAnswers: check({
    id: "client/reads-sse-answers",
    title: "The client reads answers that come as a stream",
    feature: "SSE answers",
    clause: httpClauses.bothAnswersRead,
    transports: HTTP,
    fix: "Choose how to read each answer by its Content-Type.",
  }),
  comments: check({
    id: "client/skips-sse-comments",
    title: "The client passes over comments in a stream",
    feature: "SSE comments",
    clause: httpClauses.bothAnswersRead,
    covers: [streamClauses.commentsIgnored],
    transports: HTTP,
    explainedBy: ["client/reads-sse-answers"],
    fix: "Ignore each line of a stream that starts with a colon.",
  }),
  priming: check({
    id: "client/skips-priming-events",
    title: "The client passes over an event without data",
    feature: "priming events",
    clause: httpClauses.bothAnswersRead,
    transports: HTTP,
    revisions: revisionsWith("primingEvents"),
    explainedBy: ["client/reads-sse-answers"],
    fix: "Note the id of an event whose data is empty, and do not parse it as JSON.",
  }),
  headerCase: check({
    id: "client/header-name-case",
    title: "The client matches header names in any case",
    feature: "header casing",
    clause: [headerClauses.nameCase, rfcClauses.headerNameCase],
    transports: HTTP,
    fix: "Look up Content-Type and Mcp-Session-Id without regard to case.",
  }),
  unknownFields: check({
    id: "client/accepts-unknown-fields",
    title: "The client accepts unknown _meta keys and capabilities",
    feature: "unknown _meta and capabilities",
    clause: metaClauses.vendorKeysAccepted,
    covers: [lifecycleClauses.unknownServerCapabilitiesAccepted],
    fix: "Ignore the keys of _meta and of capabilities that you do not know.",
  }),
  unknownMembers: check({
    id: "client/accepts-unknown-members",
    title: "The client accepts unknown members of a result",
    feature: "unknown result members",
    clause: jsonrpcClauses.resultOpen,
    fix: "Ignore the members of a result that you do not know.",
  }),
  sessionEnd: check({
    id: "client/survives-session-end",
    title: "The client carries on when its session has ended",
    feature: "new session after 404",
    clause: sessionClauses.restartedAfter404,
    transports: HTTP,
    // A program that exits has no later request to start a session for.
    atMost: "warn",
    explainedBy: ["client/restarts-after-404"],
    fix: "On a 404 to a request with a session id, send a new initialize and then the request.",
  }),
  sessionDelete: check({
    id: "client/deletes-session",
    title: "The client ends a session that it is done with",
    feature: "DELETE on leaving",
    clause: sessionClauses.deleted,
    transports: HTTP,
    ability: true,
    fix: "Before leaving, send DELETE with the session's id.",
  }),
  downgrade: check({
    id: "client/downgrades",
    title: "Error -32022 leads to a listed version",
    feature: "downgrade after -32022",
    clause: versioningClauses.retryWithSupported,
    explainedBy: ["client/retries-supported-version"],
    fix: "Pick a version from data.supported and go on in it.",
  }),
  fallback: check({
    id: "client/falls-back",
    title: "A modern client can use a legacy server",
    feature: "fallback to initialize",
    clause: [versioningClauses.fallbackOnAnyError],
    fix: "When the first request gets any error that is not a modern one, send initialize.",
  }),
  // The rule sees a call of such a tool. The scenario can also see that one is left out.
  invalidTool: { ...dropsInvalidTools, feature: "invalid x-mcp-header left out" },
  throttling: check({
    id: "client/waits-after-429",
    title: "After a 429 the client waits and tries again",
    feature: "retry after 429",
    clause: rfcClauses.retryAfterRespected,
    transports: HTTP,
    fix: "On a 429, wait as long as Retry-After says and send the request again.",
  }),
} satisfies Record<string, ClientCheck>;

export const CLIENT_CHECKS: readonly ClientCheck[] = Object.values(CLIENT);
