/** The ids by which a client resumes a stream. */
import type { EventOf } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Recent } from "../../capture/recent.ts";
import type { Rule, Tally, RuleHandlers } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";
import { keyIn, REMEMBERED, resumedAfter } from "../common/events.ts";
import { streamClauses as clauses } from "./clauses.ts";
import { severalStreams } from "./several-streams.ts";

interface Sighting {
  event: EventOf<"sse">;
  id: string;
  /** The exchange that opened this event's stream, if the capture has it. */
  stream: Exchange | undefined;
  /** The stream on which this id was first seen. */
  earlier: Exchange | undefined;
}

/** An exchange may hold a large body, so fewer are kept than ids elsewhere. */
const STREAMS_REMEMBERED = REMEMBERED / 10;

function watchIds(tally: Tally, seen: (sighting: Sighting) => void): RuleHandlers {
  const streams = new Recent<string, { stream: Exchange; replayed: boolean }>(STREAMS_REMEMBERED);
  return {
    sse(event) {
      const { item, exchange, session } = event;
      // An empty id only resets the client's cursor.
      if (item.kind !== "event" || !item.id || session.ambiguous) return;
      if (tally.capture.blind.includes("headers")) return;
      const after = resumedAfter(exchange);
      const replayed = after !== undefined;
      const stream = replayed ? streams.get(keyIn(event, after))?.stream : exchange;
      const first = streams.get(keyIn(event, item.id));
      // On a slow network, a replay can arrive before the event that it repeats.
      const earlier = first?.replayed && !replayed ? undefined : first?.stream;
      if (!earlier && stream) streams.set(keyIn(event, item.id), { stream, replayed });
      seen({ event, id: item.id, stream, earlier });
    },
  };
}

export const eventIdsUnique: Rule = {
  id: "streams/event-ids-unique",
  title: "Event ids are unique within a session",
  headline: "An event id is used twice in a session",
  party: "server",
  clause: clauses.eventIdsUnique,
  transports: ["http"],
  fix: "Build each id from the stream's name and a counter, so that no two streams share one.",
  explainedBy: ["streams/no-broadcast"],
  watch: (tally) =>
    watchIds(tally, ({ event, id, earlier }) => {
      // A replay repeats ids by design, and a browser's HAR file repeats the last id on each event.
      if (resumedAfter(event.exchange) !== undefined) return;
      if (earlier === event.exchange && tally.capture.source === "har") return;
      tally.saw(
        event,
        earlier && {
          message: `Two events of one session have the id ${brief(id)}.`,
          marks: [`id: ${id}`],
          after: earlier === event.exchange ? undefined : [{ exchange: earlier }],
          assertion:
            '[.answers[].body | scan("(?:^|\\n)id: ?([^\\r\\n]+)")] | length == (unique | length)',
        },
      );
    }),
};

/** As a JSON array. */
function requestIdsIn(exchange: Exchange): string {
  const body = exchange.transport === "http" ? exchange.request.body : undefined;
  return JSON.stringify(messagesIn(body ?? "").map(({ value }) => value.id));
}

export const replayOwnStream: Rule = {
  id: "streams/replay-own-stream",
  title: "A resumed stream replays only its own events",
  headline: "A resumed stream replays another stream's events",
  party: "server",
  clause: clauses.replayOwnStream,
  transports: ["http"],
  fix: "Store events by stream, and replay only those of the stream that Last-Event-ID belongs to.",
  explainedBy: ["streams/event-ids-unique"],
  traffic: severalStreams,
  watch: (tally) =>
    watchIds(tally, ({ event, id, stream, earlier }) => {
      if (resumedAfter(event.exchange) === undefined || !stream) return;
      tally.saw(
        event,
        earlier !== undefined &&
          earlier !== stream && {
            message: `A resumed stream replayed the event ${brief(id)}, which another stream had carried.`,
            marks: [`id: ${id}`],
            after: [{ exchange: stream }, { exchange: earlier }],
            assertion: `all(.messages[]; has("method") or (.id | IN(${requestIdsIn(stream)}[])))`,
          },
      );
    }),
};
