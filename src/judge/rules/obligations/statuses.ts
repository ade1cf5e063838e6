/** The statuses that Streamable HTTP prescribes where no JSON-RPC response is due. */
import type { EventOf, Session, TranscriptEvent } from "../../../capture/events.ts";
import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { sessionClauses } from "../../../spec/clauses/protocol/sessions.ts";
import { HEADER, MEDIA } from "../../../spec/names.ts";
import { acceptedTypes, header, mediaType } from "../../../wire/headers.ts";
import { breachOf, status, type Expectation, type Reply } from "../../../engine/expectations.ts";
import { isAboutHttp } from "../../../capture/refusals.ts";
import type { Rule } from "../../../engine/rule.ts";

function replyOf({ exchange }: EventOf<"response" | "end">): Reply {
  const { status, headers = [], body = "" } = exchange.response ?? {};
  return { request: undefined, status, headers, body };
}

const noBody: Expectation = {
  wants: "no body",
  holds: ({ body }) => body === "",
  jq: '(.body // "") == ""',
  mark: ({ body }) => body.slice(0, 60),
};

export const notificationAccepted: Rule = {
  id: "http/notification-202",
  title: "A notification gets an empty 202",
  party: "server",
  clause: httpClauses.notificationAccepted,
  covers: [httpClauses.notificationRefused, jsonrpcClauses.notificationUnanswered],
  transports: ["http"],
  fix: "Answer a notification or a response with status 202 and no body, or with an error status if you refuse it.",
  watch: (tally) => ({
    end(event) {
      const { sent, exchange } = event;
      const messages = sent?.kind === "messages" ? sent.messages : [];
      const reply = replyOf(event);
      if (messages.length === 0 || reply.status === undefined) return;
      if (messages.some(({ kind, value }) => kind === "request" || value.jsonrpc !== "2.0")) return;
      // A server may refuse one, and a refusal does not show how it takes one.
      if (reply.status >= 400) return;
      const what = messages[0]?.kind === "notification" ? "A notification" : "A response";
      const breach = breachOf(what, [status(202), noBody], reply);
      if (breach || exchange.response?.body !== undefined) tally.saw(event, breach);
    },
  }),
};

export const STREAM_OR_405: Expectation = {
  wants: "an event stream or status 405",
  holds: (reply) =>
    reply.status === 405 || (reply.status === 200 && mediaType(reply.headers) === MEDIA.sse),
  jq: `(.status == 405 or (.headers["content-type"] // "" | startswith("${MEDIA.sse}")))`,
  mark: (reply) => reply.status?.toString(),
};

export const getStream: Rule = {
  id: "http/get-stream",
  title: "A GET gets a stream or a 405",
  party: "server",
  clause: httpClauses.getStreamOr405,
  transports: ["http"],
  fix: "Answer a GET with `Content-Type: text/event-stream`, or with 405 if you offer no stream.",
  watch(tally) {
    const opened = new WeakSet<Session>();
    const isFirstGet = ({ exchange: { request }, session }: EventOf<"response" | "end">) =>
      request.method === "GET" &&
      session.initialized &&
      !opened.has(session) &&
      acceptedTypes(request.headers).includes(MEDIA.sse) &&
      header(request.headers, HEADER.lastEventId) === undefined &&
      header(request.headers, HEADER.session) === session.sessionId;
    return {
      response(event) {
        if (!isFirstGet(event)) return;
        opened.add(event.session);
        const reply = replyOf(event);
        if (reply.status === 404 && event.session.sessionId !== undefined) {
          tally.unsure(event, "A GET got 404, but the session may have ended.");
        } else if (reply.status === 400 || reply.status === 403) {
          tally.unsure(event, `A GET got ${reply.status}, which may be about its other headers.`);
        } else tally.saw(event, breachOf("A GET", [STREAM_OR_405], reply));
      },
    };
  },
};

/** A DELETE that was answered with 200 does not prove that the server has ended the session. */
export const AFTER_DELETE: readonly Expectation[] = [
  {
    ...status(404),
    holds: (reply) => reply.status === 404 || (reply.status ?? 0) < 300,
    jq: "(.status == 404 or .status < 300)",
  },
  { ...status(404), atMost: "warn" },
];

export const endedSession: Rule = {
  id: "sessions/ended-gets-404",
  title: "A session that has ended gets 404",
  party: "server",
  clause: sessionClauses.endedGets404,
  transports: ["http"],
  fix: "Answer 404 to a session id that you no longer know: only that tells a client to start again.",
  watch(tally) {
    const deleted = new WeakMap<Session, TranscriptEvent>();
    return {
      end(event) {
        const { exchange, session } = event;
        const reply = replyOf(event);
        if (reply.status === undefined || session.sessionId === undefined) return;
        if (isAboutHttp(reply.status)) return;
        if (header(exchange.request.headers, HEADER.session) !== session.sessionId) return;
        const end = deleted.get(session);
        if (exchange.request.method === "DELETE") {
          if (reply.status < 300 && !end) deleted.set(session, event);
        } else if (end && exchange.request.method === "POST" && exchange.at > end.at) {
          const breach = breachOf("A request after DELETE", AFTER_DELETE, reply);
          tally.saw(event, breach && { ...breach, after: [end] });
        }
      },
    };
  },
};
