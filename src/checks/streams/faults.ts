import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../../server/demo/switches.ts";
import {
  ConnectionCut,
  editAnswer,
  editEvents,
  isModernRequest,
  isStream,
  messageIn,
  notification,
  sessionOf,
} from "../../server/demo/wrap.ts";
import type { Chunk, HttpAnswer, IncomingRequest, Layer } from "../../server/kit/layer.ts";
import { HEADER, META } from "../../spec/names.ts";
import { has, revisionsWith, span } from "../../spec/revisions.ts";
import { header, withoutHeader } from "../../wire/headers.ts";
import { formatSse } from "../../wire/sse.ts";
import { fault, IN_MODERN, IN_SESSIONS, ON_HTTP, STREAMING } from "../common/faults.ts";

const IN_PRIMING = { ...ON_HTTP, revisions: revisionsWith("primingEvents") };
const listsPrompts = (request: IncomingRequest) =>
  messageIn(request)?.value.method === "prompts/list";
const isEmpty = (event: string) => /^data: ?$/m.test(event);
const withoutId = (event: string) => event.replace(/^id:.*\n/m, "");

/** Puts something before and after the events of each stream that `pick` chooses. */
function around(
  pick: (
    request: IncomingRequest,
    answer: HttpAnswer,
  ) => { before?: Chunk[]; after?: Promise<unknown> } | false,
): Pick<Layer, "http"> {
  return editAnswer((answer, request) => {
    const { body } = answer;
    const extra = isStream(body) && pick(request, answer);
    if (!extra || !isStream(body)) return;
    answer.body = (async function* () {
      yield* extra.before ?? [];
      yield* body;
      await extra.after;
    })();
  });
}

const isFreshGet = ({ method, headers, url }: IncomingRequest) =>
  method === "GET" &&
  url.pathname.endsWith("/mcp") &&
  header(headers, HEADER.lastEventId) === undefined;
const eventOf = (message: object) => formatSse({ data: JSON.stringify(message) });

/** Replays every event of the session, whichever stream is resumed. */
function replayAll(): Layer {
  const sent = new WeakMap<object, string[]>();
  const keep = editEvents((event, request) => {
    const session = request.method === "POST" && sessionOf(request);
    if (session) sent.set(session, [...(sent.get(session) ?? []).slice(-20), event]);
    return event;
  });
  const replay = around((request) => {
    const resumes = request.method === "GET" && !isFreshGet(request);
    return resumes && { before: sent.get(sessionOf(request) ?? {}) };
  });
  return {
    http: (request, next) =>
      (request.method === "GET" ? replay : keep).http?.(request, next) ?? next(request),
  };
}

const IDLE_LIMIT_MS = 1500;

const delivery: Fault = {
  name: "streams/delivery",
  summary: "Holds back a call's events, and sends them all with the result.",
  trips: ["streams/delivery"],
  transports: ["http"],
  revisions: span("2025-03-26"),
  needs: { streams: true },
  ...editAnswer((answer, request) => {
    const { body } = answer;
    if (!isStream(body) || messageIn(request)?.value.method !== "tools/call") return;
    answer.body = (async function* () {
      let held = "";
      for await (const event of body) {
        held += event.toString();
        // A request of the server's own has to go out, or the call would never end.
        if (!/"id":/.test(event.toString())) continue;
        yield held;
        held = "";
      }
      yield held;
    })();
  }),
};

const idle: Fault = {
  name: "streams/idle",
  summary: "Cuts a stream that has been quiet for a second and a half.",
  trips: ["streams/idle"],
  transports: ["http"],
  revisions: span("2025-03-26"),
  needs: { streams: true, idleMs: 5000 },
  ...editAnswer((answer, request) => {
    const { body } = answer;
    const listens =
      request.method === "GET" || messageIn(request)?.value.method === "subscriptions/listen";
    if (!isStream(body) || !listens) return;
    answer.body = (async function* () {
      for (const events = body[Symbol.asyncIterator](); ;) {
        const next = await Promise.race([
          events.next(),
          sleep(IDLE_LIMIT_MS, undefined, { ref: false }),
        ]);
        if (!next) throw new ConnectionCut();
        if (next.done) return;
        yield next.value;
      }
    })();
  }),
};

export const faults: Fault[] = [
  fault(
    "streams/events-hold-messages",
    'Sends the heartbeat "ping" as data before each result.',
    ON_HTTP,
    STREAMING,
    editEvents((event) => (event.includes('"result"') ? `data: ping\n\n${event}` : event)),
  ),
  fault(
    "streams/no-empty-events",
    "Primes modern streams with an empty event.",
    ON_HTTP,
    IN_MODERN,
    STREAMING,
    around((request) => isModernRequest(request) && { before: ["data: \n\n"] }),
  ),
  fault(
    "streams/primed",
    "Opens its streams without a priming event.",
    IN_PRIMING,
    STREAMING,
    editEvents((event) => (isEmpty(event) ? "" : event)),
  ),
  fault(
    "streams/unbuffered",
    "Leaves X-Accel-Buffering out.",
    ON_HTTP,
    IN_MODERN,
    STREAMING,
    editAnswer((answer) => (answer.headers = withoutHeader(answer.headers, "X-Accel-Buffering"))),
  ),
  fault(
    "streams/answered",
    "Closes the stream for prompts/list before its response, without a retry field.",
    STREAMING,
    editEvents((event, request) => {
      const revision = sessionOf(request)?.revision;
      const resumable = revision && has(revision, "primingEvents");
      return resumable && listsPrompts(request) && !isEmpty(event) ? "" : event;
    }),
    IN_PRIMING,
  ),
  fault(
    "streams/closed-after-answer",
    "Leaves each stream open after its response.",
    ON_HTTP,
    STREAMING,
    around(({ method, signal }) => method === "POST" && { after: once(signal, "abort") }),
  ),
  fault(
    "streams/no-response-on-get",
    "Opens each GET stream with a response.",
    IN_SESSIONS,
    around(
      (request) =>
        isFreshGet(request) && { before: [eventOf({ jsonrpc: "2.0", id: 1, result: {} })] },
    ),
  ),
  fault(
    "streams/no-broadcast",
    "Sends one ping on every GET stream of a session.",
    IN_SESSIONS,
    around(
      (request) =>
        isFreshGet(request) && { before: [eventOf({ jsonrpc: "2.0", id: "all", method: "ping" })] },
    ),
  ),
  fault("streams/get-unrelated", "Sends progress on the GET stream.", IN_SESSIONS, {
    needs: { quick: false },
    outgoing(message, { server, session, request }) {
      if (message.method !== "notifications/progress" || !request || !session) return undefined;
      server.push(session, message);
      return [];
    },
  }),
  fault(
    "streams/related",
    "Sends a subscription's notification on the stream of prompts/list.",
    ON_HTTP,
    IN_MODERN,
    STREAMING,
    around((request) => {
      const change = notification("notifications/tools/list_changed", {
        _meta: { [META.subscriptionId]: 1 },
      });
      return isModernRequest(request) && listsPrompts(request) && { before: [eventOf(change)] };
    }),
  ),
  fault(
    "streams/event-ids-unique",
    "Numbers the events of every stream from 1.",
    IN_SESSIONS,
    STREAMING,
    editEvents((event, _, index) =>
      withoutId(event) === event ? event : `id: ${index + 1}\n${withoutId(event)}`,
    ),
  ),
  fault(
    "streams/replay-own-stream",
    "Replays the events of all streams when one is resumed.",
    IN_SESSIONS,
    STREAMING,
    {
      fresh: replayAll,
    },
  ),
  fault(
    "streams/endpoint-event",
    "Leaves a space unencoded in the URI of its endpoint event.",
    { transports: ["sse"], revisions: ["2024-11-05"], needs: { revision: "2024-11-05" } },
    editEvents((event) => event.replace(/^data: \/.*/m, "$&&from=orders server")),
  ),
  delivery,
  idle,
];
