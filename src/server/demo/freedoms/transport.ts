/** What the MCP transports leave to a server. */
import { setTimeout as sleep } from "node:timers/promises";
import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import { sessionClauses } from "../../../spec/clauses/protocol/sessions.ts";
import { stdioClauses } from "../../../spec/clauses/protocol/stdio.ts";
import { streamClauses } from "../../../spec/clauses/protocol/streams.ts";
import { HEADER } from "../../../spec/names.ts";
import { LEGACY, MODERN, revisionsWith } from "../../../spec/revisions.ts";
import { header } from "../../../wire/headers.ts";
import type { Definition } from "../../kit/definition.ts";
import { notAllowed } from "../../kit/transports/answers.ts";
import type { Freedom } from "../switches.ts";
import {
  editAnswer,
  intercept,
  isModernRequest,
  isStream,
  messageIn,
  sessionOf,
  setHeader,
} from "../wrap.ts";

const inSessions = { transports: ["http"], revisions: revisionsWith("sessions") } as const;

/** Without a GET stream, a legacy client could not be told of any change. */
function promiseNoChanges({ capabilities }: Definition): void {
  Object.assign(capabilities, { tools: {}, resources: {}, prompts: {} });
}

const SESSION_REQUESTS = 12;
const GET_LASTS_MS = 300;
const ODD_SUFFIX = '~!"#$%&()*+/:<=>?@[]^{|}';

export const transportFreedoms: Freedom[] = [
  {
    name: "eras/modern-only",
    summary: "Speaks only the modern era.",
    revisions: MODERN,
    setup: (definition) => void (definition.revisions = MODERN),
  },
  {
    name: "eras/legacy-only",
    summary: "Speaks only the legacy era.",
    revisions: LEGACY,
    setup: (definition) => void (definition.revisions = LEGACY),
  },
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
  {
    name: "sessions/none",
    summary: "Hands out no session id, and keeps nothing between requests.",
    advisories: ["streams/primed"],
    permittedBy: [httpClauses.versionHeaderOptional],
    ...inSessions,
    setup(definition) {
      definition.http.sessions = false;
      promiseNoChanges(definition);
    },
  },
  {
    name: "sessions/odd-ids",
    summary: "Ends its session ids in punctuation.",
    ...inSessions,
    async http(request, next) {
      const sent = header(request.headers, HEADER.session);
      const own = sent?.endsWith(ODD_SUFFIX) ? sent.slice(0, -ODD_SUFFIX.length) : sent && "none";
      const answer = await next(setHeader(request, HEADER.session, own));
      const issued = header(answer.headers, HEADER.session);
      return setHeader(answer, HEADER.session, issued && issued + ODD_SUFFIX);
    },
  },
  {
    name: "sessions/repeats-id",
    summary: "Repeats the session id on every answer.",
    ...inSessions,
    ...editAnswer((answer, request) => {
      const session = answer.status < 300 && sessionOf(request);
      if (session && !header(answer.headers, HEADER.session) && !isModernRequest(request)) {
        answer.headers.push([HEADER.session, session.id]);
      }
    }),
  },
  {
    name: "sessions/no-delete",
    summary: "Answers DELETE with 405.",
    permittedBy: [sessionClauses.deleteRefused],
    ...inSessions,
    ...intercept(({ method }) => method === "DELETE" && notAllowed("GET, POST")),
  },
  {
    name: "sessions/short-lived",
    summary: `Ends a session after ${SESSION_REQUESTS} requests.`,
    permittedBy: [sessionClauses.mayEnd],
    ...inSessions,
    fresh() {
      const used = new WeakMap<object, number>();
      return {
        http(request, next) {
          const session = sessionOf(request);
          const count = session ? (used.get(session) ?? 0) + 1 : 0;
          if (session) used.set(session, count);
          if (count > SESSION_REQUESTS) session?.end();
          return next(request);
        },
      };
    },
  },
  {
    name: "stdio/stderr",
    summary: "Logs every line that it reads to the standard error, as an error.",
    permittedBy: [stdioClauses.stderrLogs],
    transports: ["stdio"],
    start: (io) => io.stderr("ERROR: nothing is wrong\n"),
    line(text, next, io) {
      io.stderr(`ERROR: read ${text.slice(0, 200)}\n`);
      next(text);
    },
  },
  {
    name: "stdio/split-writes",
    summary: "Writes each message in two pieces.",
    transports: ["stdio"],
    fresh() {
      let written = Promise.resolve();
      return {
        stdout(line, next) {
          const bytes = Buffer.from(line);
          written = written.then(async () => {
            next(bytes.subarray(0, bytes.length >> 1));
            // Without a pause, the pipe would hand both pieces to the reader at once.
            await sleep(2);
            next(bytes.subarray(bytes.length >> 1));
          });
        },
      };
    },
  },
  {
    name: "stdio/crlf",
    summary: "Ends each message with CR LF, as programs on Windows do.",
    transports: ["stdio"],
    stdout: (line, next) => next(line.toString().replace(/\n$/, "\r\n")),
  },
  {
    name: "stdio/leaves-when-idle",
    summary: "Exits by itself after 5 seconds without input.",
    permittedBy: [stdioClauses.serverMayExit],
    transports: ["stdio"],
    fresh() {
      let timer: NodeJS.Timeout | undefined;
      return {
        stdin(bytes, next, io) {
          clearTimeout(timer);
          timer = setTimeout(() => void io.server.close().then(() => io.exit(0)), 5000).unref();
          next(bytes);
        },
      };
    },
  },
];
