/** What an event stream is made of, and how it starts and ends. */
import type { EventOf } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Recent } from "../../capture/recent.ts";
import { callsOf } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { HEADER } from "../../spec/names.ts";
import { has, REVISIONS } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { brief } from "../../wire/json.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { cancelledId, isCancellation } from "../cancellation/notifications.ts";
import { isStream, keyIn, REMEMBERED } from "../common/events.ts";
import { soundRequest } from "../http/answer-type.ts";
import { httpClauses } from "../http/clauses.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { streamClauses as clauses } from "./clauses.ts";

const without = (text: string) => `.body | contains(${JSON.stringify(text.slice(0, 200))}) | not`;

function framingBreach({ item, payload, session }: EventOf<"sse">): Breach | false {
  if (item.kind === "bad-field") {
    return (
      item.line.includes('"jsonrpc"') && {
        message: `A stream holds a message on a line that does not start with "data:", which clients skip.`,
        marks: [item.line],
        fix: 'Write each message as "data: ", its JSON and two newlines.',
        assertion: ".response != null",
      }
    );
  }
  if (item.kind !== "event") return false;
  if (!payload) {
    return (
      item.data.includes('"jsonrpc"') &&
      messagesIn(item.data).length > 0 && {
        message: `A message came in an event of the type ${brief(item.event)}, which clients skip.`,
        clause: httpClauses.sseMessageEvents,
        // Only HTTP+SSE names the type.
        atMost: session.transport === "http" ? "warn" : undefined,
        marks: [`event: ${item.event}`],
        fix: 'Give the event the type "message", or none.',
        assertion: without(`event: ${item.event}`),
      }
    );
  }
  if (payload.kind === "messages" || payload.kind === "too-deep") return false;
  return {
    message: `A message event holds ${brief(item.data)}, which is no JSON-RPC message.`,
    // A heartbeat is arguably no message at all.
    atMost: item.data.includes('"jsonrpc"') ? undefined : "warn",
    marks: [item.data],
    assertion: without(`data: ${item.data}`),
  };
}

export const eventsHoldMessages: Rule = {
  id: "streams/events-hold-messages",
  title: "Each message event holds a JSON-RPC message",
  headline: "A message event holds no JSON-RPC message",
  party: "server",
  clause: jsonrpcClauses.followed,
  covers: [httpClauses.sseMessageEvents],
  transports: ["http", "sse"],
  fix: 'Send only JSON-RPC messages as data. For a heartbeat, send a comment: ":" and two newlines.',
  watch: (tally) => ({
    sse(event) {
      if (!isStream(event.exchange)) return;
      const breach = framingBreach(event);
      if (breach || event.payload) tally.saw(event, breach);
    },
  }),
};

export const noEmptyEvents: Rule = {
  id: "streams/no-empty-events",
  title: "No empty event is sent in a revision that does not expect one",
  headline: "An empty event is sent in a revision that does not expect one",
  party: "server",
  clause: jsonrpcClauses.followed,
  transports: ["http", "sse"],
  revisions: REVISIONS.filter((revision) => !has(revision, "primingEvents")),
  atMost: "advisory",
  fix: "Send a priming event only when 2025-11-25 was negotiated, and use comments as heartbeats.",
  watch: (tally) => ({
    sse(event) {
      const { item, sent } = event;
      if (item.kind !== "event" || (item.event ?? "message") !== "message") return;
      // The stream that answers `initialize` opens before the revision is settled.
      const asked = soundRequest(sent)?.params?.protocolVersion;
      if (asked !== undefined && asked !== event.revision) return;
      tally.saw(
        event,
        item.data.trim() === "" && {
          message: `A stream holds an event with empty data, which many clients of ${event.revision} try to parse as JSON.`,
          assertion: '.body | test("(^|\\n)data: *\\r?\\n") | not',
        },
      );
    },
  }),
};

export const primed: Rule = {
  id: "streams/primed",
  title: "A request's stream opens with a priming event",
  headline: "A request's stream opens without a priming event",
  party: "server",
  clause: clauses.primed,
  transports: ["http"],
  fix: "Open the stream with an event that has an id and empty data. The official SDKs do so once they have an event store.",
  explainedBy: ["streams/events-hold-messages"],
  watch(tally) {
    return {
      sse(event) {
        const { item, first, sent } = event;
        if (item.kind !== "event" || !first) return;
        const request = soundRequest(sent);
        // A HAR file may leave out events that have no data.
        if (!request || request.method === "initialize" || tally.capture.source === "har") return;
        // Without the header, a server may take the request for one of a revision that has no priming.
        if (header(event.exchange.request.headers, HEADER.version) === undefined) return;
        tally.saw(
          event,
          (item.id === undefined || item.data.trim() !== "") && {
            message: `The stream for ${brief(request.method)} has no priming event, so a client cannot resume it if it breaks early.`,
            assertion:
              '(.headers["content-type"] | test("json")) or (.body | test("(^|\\n)data: *\\r?\\n"))',
          },
        );
      },
    };
  },
};

function behindProxy({ request, response }: EventOf<"response">["exchange"]): boolean {
  const headers = response?.headers ?? [];
  const local = URL.canParse(request.url) && isLoopback(new URL(request.url).hostname);
  return (
    !local ||
    header(headers, "via") !== undefined ||
    /nginx|openresty|tengine/i.test(header(headers, "server") ?? "")
  );
}

export const unbuffered: Rule = {
  id: "streams/unbuffered",
  title: "An event stream asks proxies not to buffer it",
  headline: "An event stream does not ask proxies not to buffer it",
  party: "server",
  clause: clauses.unbuffered,
  transports: ["http"],
  fix: "Send X-Accel-Buffering: no with every event stream. Otherwise nginx holds events back.",
  watch: (tally) => ({
    response(event) {
      const { exchange } = event;
      if (!isStream(exchange) || tally.capture.blind.includes("headers")) return;
      const value = header(exchange.response?.headers ?? [], "x-accel-buffering");
      if (value?.toLowerCase() === "no") return tally.saw(event);
      if (value === undefined && behindProxy(exchange)) {
        return tally.unsure(
          event,
          "The header is absent, but a proxy may have removed it, as nginx does.",
        );
      }
      tally.saw(event, {
        message: "An event stream came without X-Accel-Buffering: no.",
        assertion:
          '(.headers["content-type"] | test("json")) or .headers["x-accel-buffering"] == "no"',
      });
    },
  }),
};

interface Resumable {
  hasId?: boolean;
  hasRetry?: boolean;
}

function endingBreach(event: EventOf<"end">, { hasId, hasRetry }: Resumable): Breach | false {
  const [request] = event.unanswered;
  if (!request) return false;
  const message = `The server ended the stream for ${brief(request.method)} before its response`;
  const polls = event.revision !== undefined && has(event.revision, "primingEvents");
  if (!polls || !hasId) return { message: `${message}.`, assertion: ".response != null" };
  return (
    !hasRetry && {
      message: `${message}, without a retry field to say when to come back.`,
      clause: clauses.retryBeforeDisconnect,
      fix: 'Send a line such as "retry: 1000" before you close the connection.',
      assertion: '.response != null or (.body | test("(^|\\n)retry:"))',
    }
  );
}

export const streamAnswered: Rule = {
  id: "streams/answered",
  title: "A request's stream lasts until its response",
  headline: "A request's stream ends before its response",
  party: "server",
  clause: [clauses.answered, jsonrpcClauses.requestsAnswered],
  covers: [clauses.retryBeforeDisconnect],
  transports: ["http"],
  fix: "End the response's event with a blank line, and close the stream only after it.",
  explainedBy: ["streams/events-hold-messages"],
  watch(tally) {
    const streams = new WeakMap<Exchange, Resumable>();
    const cancelled = new Recent<string, true>(REMEMBERED);
    /** A stream may end with its session, and only a later request shows whether that has ended. */
    const undecided = new Recent<string, [EventOf<"end">, Breach]>(REMEMBERED / 10);
    return {
      response(event) {
        const key = keyIn(event);
        const [ended, breach] = undecided.get(key) ?? [];
        if (event.exchange.response?.status === 404 && event.session.sessionId !== undefined) {
          cancelled.set(key, true);
        } else if (ended && event.exchange.at > ended.at) tally.saw(ended, breach);
        else return;
        undecided.delete(key);
      },
      finish() {
        for (const [ended, breach] of undecided.values()) tally.saw(ended, breach);
      },
      sse({ item, exchange }) {
        const hasId = item.kind === "event" && item.id !== undefined;
        if (hasId) streams.set(exchange, { ...streams.get(exchange), hasId });
        if (item.kind === "retry")
          streams.set(exchange, { ...streams.get(exchange), hasRetry: true });
      },
      only: callsOf("notifications/cancelled"),
      message(event) {
        if (event.from !== "client" || !isCancellation(event)) return;
        cancelled.set(keyIn(event, cancelledId(event)), true);
      },
      request(event) {
        if (event.exchange.request.method === "DELETE") cancelled.set(keyIn(event), true);
      },
      end(event) {
        const { exchange, sent } = event;
        const request = soundRequest(sent);
        if (!request || !isStream(exchange) || request.method === "subscriptions/listen") return;
        if (event.unanswered.length > 0 && exchange.ending !== "complete") return;
        if (cancelled.get(keyIn(event, request.id)) || cancelled.get(keyIn(event))) return;
        const breach = endingBreach(event, streams.get(exchange) ?? {});
        if (!breach || event.session.sessionId === undefined) tally.saw(event, breach);
        else undecided.obtain(keyIn(event), () => [event, breach]);
      },
    };
  },
};
