import type { Exchange } from "../../capture/exchange.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { carriesMessage } from "../../wire/sse.ts";
import { resumedAfter } from "../common/events.ts";
import { httpClauses } from "../http/clauses.ts";

const URI_REFERENCE = /^[\w\-.~:/?#[\]@!$&'()*+,;=%]+$/;

export const endpointEvent: Rule = {
  id: "streams/endpoint-event",
  title: "An HTTP+SSE stream opens by naming the URI for POSTs",
  headline: "An HTTP+SSE stream does not open by naming the URI for POSTs",
  party: "server",
  clause: httpClauses.sseEndpointEvent,
  covers: [httpClauses.sseEndpoints],
  transports: ["sse"],
  // A client that got this far has made do with what was sent.
  atMost: "warn",
  fix: 'Open the stream with "event: endpoint", and the bare, percent-encoded URI as its data.',
  watch(tally) {
    const opened = new WeakSet<Exchange>();
    return {
      sse(event) {
        const { item, exchange } = event;
        if (item.kind !== "event" || opened.has(exchange) || resumedAfter(exchange)) return;
        const names = item.event === "endpoint";
        if (!names && !carriesMessage(item)) return;
        opened.add(exchange);
        if (names && URI_REFERENCE.test(item.data)) return tally.saw(event);
        tally.saw(event, {
          message: names
            ? `The endpoint event holds ${brief(item.data)}, which is not a URI.`
            : "A message came before the endpoint event.",
          marks: [item.data],
          assertion: '.body | test("event: ?endpoint\\\\s+data: ?[^\\\\s{]+\\r?\\n")',
        });
      },
    };
  },
};
