import type { Freedom } from "../../server/demo/switches.ts";
import { editAnswer, editEvents, isStream, messageIn, sessionOf } from "../../server/demo/wrap.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { inSessions, promiseNoChanges } from "../common/freedoms.ts";
import { withComments } from "../common/layers.ts";
import { streamClauses } from "./clauses.ts";

const inStreams = (
  name: string,
  summary: string,
  edit: (event: string, index: number) => string,
  permittedBy?: Freedom["permittedBy"],
): Freedom => ({
  name,
  summary,
  permittedBy,
  transports: ["http", "sse"],
  setup: ({ http }) => void (http.answers = "sse"),
  ...editEvents((event, _request, index) => edit(event, index)),
});

const GET_LASTS_MS = 300;

export const freedoms: Freedom[] = [
  inStreams("sse/comments", "Puts comments between events and inside them.", withComments, [
    streamClauses.keepAlive,
  ]),
  inStreams("sse/crlf", "Ends lines with CR LF.", (event) => event.replaceAll("\n", "\r\n")),
  inStreams("sse/cr", "Ends lines with CR alone.", (event) => event.replaceAll("\n", "\r")),
  inStreams("sse/bom", "Starts each stream with a byte order mark.", (event, index) =>
    index === 0 ? `\uFEFF${event}` : event,
  ),
  inStreams("sse/no-space", "Leaves out the space after a field's colon.", (event) =>
    event.replace(/^(\w+): /gm, "$1:"),
  ),
  inStreams("sse/several-data-lines", "Spreads each message over several data lines.", (event) =>
    event.replace(/^data: \{/m, "data: {\ndata\ndata: "),
  ),
  inStreams("sse/named-events", "Names the type of each event, after its data.", (event) =>
    event.replace(/^(?:event: message\n)?(data: \{.*\n)/m, "$1event: message\n"),
  ),
  inStreams("sse/unknown-fields", "Adds a field that the format does not define.", (event) =>
    event.replace(/^data:/m, "trace: 7\ndata:"),
  ),
  inStreams("sse/retry", "Opens each stream with a retry field.", (event, index) =>
    index === 0 ? `retry: 100\n\n${event}` : event,
  ),
  inStreams("sse/blank-lines", "Puts extra blank lines between events.", (event) => `${event}\n\n`),
  {
    name: "streams/always-sse",
    summary: "Answers every request with a stream.",
    transports: ["http"],
    setup: ({ http }) => void (http.answers = "sse"),
  },
  {
    name: "streams/always-json",
    summary: "Answers with JSON alone, and so reports no progress and asks nothing.",
    transports: ["http"],
    setup: ({ http }) => void (http.answers = "json"),
    outgoing: ({ method }, { transport, request }) =>
      transport === "http" && method && request?.method === "tools/call" ? [] : undefined,
    method: (call, next) =>
      next(
        call.session && call.transport === "http"
          ? { ...call, client: { capabilities: {} } }
          : call,
      ),
  },
  {
    name: "streams/no-get",
    summary: "Offers no GET stream.",
    advisories: ["streams/primed"],
    ...inSessions,
    setup(definition) {
      definition.http.getStream = false;
      promiseNoChanges(definition);
    },
  },
  {
    name: "streams/not-resumable",
    summary: "Numbers no events, and ignores Last-Event-ID.",
    advisories: ["streams/primed"],
    ...inSessions,
    setup: ({ http }) => void (http.resumable = false),
  },
  {
    name: "streams/short-get",
    summary: `Closes each GET connection after ${GET_LASTS_MS} ms, with a retry field.`,
    permittedBy: [streamClauses.mayDisconnect],
    ...inSessions,
    async http(request, next) {
      if (request.method !== "GET" || !sessionOf(request)) return next(request);
      const short = new AbortController();
      setTimeout(() => short.abort(), GET_LASTS_MS).unref();
      const answer = await next({ ...request, signal: short.signal });
      const { body } = answer;
      if (!isStream(body)) return answer;
      const thenRetry = async function* () {
        yield* body;
        yield "retry: 50\n\n";
      };
      return { ...answer, body: thenRetry() };
    },
  },
  {
    name: "streams/polled",
    summary: "Closes a tool call's connection after the priming event; the client must resume.",
    permittedBy: [streamClauses.mayDisconnect],
    transports: ["http"],
    revisions: revisionsWith("primingEvents"),
    setup: ({ http }) => void (http.answers = "sse"),
    ...editAnswer((answer, request) => {
      const { body } = answer;
      if (!isStream(body) || messageIn(request)?.value.method !== "tools/call") return;
      answer.body = (async function* () {
        for await (const event of body) {
          yield event;
          if (!/^id: .*\ndata: \n\n$/.test(event.toString())) continue;
          yield "retry: 20\n\n";
          return;
        }
      })();
    }),
  },
];
