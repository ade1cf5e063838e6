/** What the format of server-sent events leaves to a server. */
import { streamClauses } from "../../../spec/clauses/protocol/streams.ts";
import type { Freedom } from "../switches.ts";
import { editEvents } from "../wrap.ts";

const inStreams = (
  name: string,
  summary: string,
  edit: (event: string, index: number) => string,
  permittedBy?: Freedom["permittedBy"],
): Freedom => ({
  name: `sse/${name}`,
  summary,
  permittedBy,
  transports: ["http", "sse"],
  setup: ({ http }) => void (http.answers = "sse"),
  ...editEvents((event, _request, index) => edit(event, index)),
});

export const withComments = (event: string) => `: a comment\n\n:\n${event}`;

export const sseFreedoms: Freedom[] = [
  inStreams("comments", "Puts comments between events and inside them.", withComments, [
    streamClauses.keepAlive,
  ]),
  inStreams("crlf", "Ends lines with CR LF.", (event) => event.replaceAll("\n", "\r\n")),
  inStreams("cr", "Ends lines with CR alone.", (event) => event.replaceAll("\n", "\r")),
  inStreams("bom", "Starts each stream with a byte order mark.", (event, index) =>
    index === 0 ? `\uFEFF${event}` : event,
  ),
  inStreams("no-space", "Leaves out the space after a field's colon.", (event) =>
    event.replace(/^(\w+): /gm, "$1:"),
  ),
  inStreams("several-data-lines", "Spreads each message over several data lines.", (event) =>
    event.replace(/^data: \{/m, "data: {\ndata\ndata: "),
  ),
  inStreams("named-events", "Names the type of each event, after its data.", (event) =>
    event.replace(/^(?:event: message\n)?(data: \{.*\n)/m, "$1event: message\n"),
  ),
  inStreams("unknown-fields", "Adds a field that the format does not define.", (event) =>
    event.replace(/^data:/m, "trace: 7\ndata:"),
  ),
  inStreams("retry", "Opens each stream with a retry field.", (event, index) =>
    index === 0 ? `retry: 100\n\n${event}` : event,
  ),
  inStreams("blank-lines", "Puts extra blank lines between events.", (event) => `${event}\n\n`),
];
