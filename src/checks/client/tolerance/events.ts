/** The ways in which SSE lets a server write an event. */
import { setTimeout as sleep } from "node:timers/promises";
import { editAnswer, editEvents, isStream, setHeader } from "../../../server/demo/wrap.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { MEDIA } from "../../../spec/names.ts";
import { httpClauses } from "../../http/clauses.ts";
import { STREAMED } from "../controls.ts";
import { unprimed } from "./answers.ts";
import { tolerance } from "./experiment.ts";

const ON_STREAMS = {
  clause: httpClauses.bothAnswersRead,
  transports: ["http"],
  explainedBy: ["client/reads-sse-answers"],
  control: STREAMED,
} as const;

export const readsUnnamedEvents = tolerance({
  ...ON_STREAMS,
  id: "client/reads-unnamed-events",
  title: 'The client reads an event that has no "event:" line',
  headline: 'The client ignores an event that has no "event:" line',
  feature: "unnamed events",
  fix: 'Take an event with no "event:" line for one of the type "message".',
  scenario: "unnamed-events",
  what: 'events with no "event:" line',
  layers: [unprimed, editEvents((event) => event.replace(/^event: message\n/, ""))],
  live: "answers",
});

/** Long enough for the two halves to reach the client as separate reads. */
const BETWEEN_HALVES_MS = 20;

const inHalves = editAnswer((answer) => {
  const { body } = answer;
  if (!isStream(body)) return;
  answer.body = (async function* () {
    for await (const event of body) {
      const bytes = Buffer.from(event);
      yield bytes.subarray(0, bytes.length >> 1);
      await sleep(BETWEEN_HALVES_MS);
      yield bytes.subarray(bytes.length >> 1);
    }
  })();
});

/** Outermost first, so that each rewrites what the ones after it wrote. */
const FORMS: { what: string; layer: Layer; fix: string }[] = [
  {
    what: "events that arrive in two pieces",
    layer: inHalves,
    fix: "Collect a stream's bytes until a blank line ends the event.",
  },
  {
    what: "lines that end in CRLF",
    layer: editEvents((event) => event.replaceAll("\n", "\r\n")),
    fix: "End a line of a stream at CRLF, LF or CR.",
  },
  {
    what: 'no space after "data:"',
    layer: editEvents((event) => event.replace(/^data: /gm, "data:")),
    fix: "Drop the space after a field's colon only if there is one.",
  },
  {
    what: 'a message on several "data:" lines',
    layer: editEvents((event) => event.replace(/^data: \{/m, "data: {\ndata: ")),
    fix: 'Join the "data:" lines of an event with newlines, and then parse them.',
  },
  {
    what: "a charset in the Content-Type of a stream",
    layer: {
      async http(request, next) {
        const answer = await next(request);
        const type = `${MEDIA.sse}; charset=utf-8`;
        return isStream(answer.body) ? setHeader(answer, "Content-Type", type) : answer;
      },
    },
    fix: "Compare the media type without its parameters.",
  },
];

export const readsEventForms = tolerance({
  ...ON_STREAMS,
  id: "client/reads-event-forms",
  title: "The client reads a stream in each form that SSE allows",
  headline: "A form of stream that SSE allows breaks the client",
  feature: "SSE line ends and pieces",
  fix: "Read streams with an SSE parser.",
  scenario: "event-forms",
  what: "events in pieces, with CRLF, several data lines, no space after the colon and a charset",
  layers: [unprimed, ...FORMS.map(({ layer }) => layer)],
  parts: FORMS.map(({ layer, ...form }) => ({ ...form, layers: [unprimed, layer] })),
});

/** White space makes an event large and leaves its message the same. */
const padded = (bytes: number) =>
  editEvents((event, { method }) =>
    method === "POST" ? event.replace(/^data: \{/m, `data: {${" ".repeat(bytes)}`) : event,
  );

const LARGE_FIX = "Let the buffer for a line of a stream grow. One result may be megabytes long.";

export const readsLargeEvents = tolerance({
  ...ON_STREAMS,
  id: "client/reads-large-events",
  title: "The client reads a large event",
  headline: "A large event breaks the client",
  feature: "large events",
  // The documents set no size, and a client may protect itself with one.
  atMost: "advisory",
  fix: LARGE_FIX,
  scenario: "large-events",
  what: "events of 2 MB",
  layers: [unprimed, padded(2_000_000)],
  parts: [{ what: "events of 100 kB", layers: [unprimed, padded(100_000)], fix: LARGE_FIX }],
});
