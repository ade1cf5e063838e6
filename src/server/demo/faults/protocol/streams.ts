/** Faults in event streams. */
import { once } from "node:events";
import { HEADER, META } from "../../../../spec/names.ts";
import { has, revisionsWith } from "../../../../spec/revisions.ts";
import { header, withoutHeader } from "../../../../wire/headers.ts";
import { formatSse } from "../../../../wire/sse.ts";
import type { Chunk, HttpAnswer, HttpRequest, Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import {
  editAnswer,
  editEvents,
  isModernRequest,
  isStream,
  messageIn,
  notification,
  sessionOf,
} from "../../wrap.ts";
import { fault, IN_MODERN, IN_SESSIONS, ON_HTTP, STREAMING } from "./fault.ts";

const IN_PRIMING = { ...ON_HTTP, revisions: revisionsWith("primingEvents") };
const listsPrompts = (request: HttpRequest) => messageIn(request)?.value.method === "prompts/list";
const isEmpty = (event: string) => /^data: ?$/m.test(event);
const withoutId = (event: string) => event.replace(/^id:.*\n/m, "");

/** Puts something before and after the events of each stream that `pick` chooses. */
function around(
  pick: (
    request: HttpRequest,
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

const isFreshGet = ({ method, headers, url }: HttpRequest) =>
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

export const streamFaults: Fault[] = [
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
];
