import { throttle } from "../../server/demo/modules/throttle.ts";
import type { Fault } from "../../server/demo/switches.ts";
import {
  editAnswer,
  emptyAnswer,
  headerSpelt,
  intercept,
  isModernRequest,
  jsonAnswer,
  messageIn,
  refusal,
  sessionOf,
  setHeader,
} from "../../server/demo/wrap.ts";
import type { IncomingRequest } from "../../server/kit/layer.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { span } from "../../spec/revisions.ts";
import { header, isChunked, mediaType, withHeader } from "../../wire/headers.ts";
import { asks, authFault, fault, has, IN_SESSIONS, modernOnly, ON_HTTP } from "../common/faults.ts";

/** Answers the POSTs that `dislikes` picks with an error status. */
const refusingPost = (status: number, dislikes: (request: IncomingRequest) => unknown) => ({
  ...ON_HTTP,
  ...intercept(
    (request) =>
      request.method === "POST" && Boolean(dislikes(request)) && refusal(request, status, "No."),
  ),
});

const contentType = ({ headers }: IncomingRequest) => header(headers, "content-type") ?? "";

const throttling = { modules: [throttle], revisions: span("2025-03-26"), needs: { burst: 150 } };

export const faults: Fault[] = [
  fault("http/notification-202", "Answers a notification with 200 and null.", {
    ...ON_HTTP,
    ...editAnswer(
      (answer) => answer.status === 202 && Object.assign(answer, jsonAnswer(200, "null")),
    ),
  }),
  fault("http/foreign-origin", "Does not look at Origin.", {
    ...ON_HTTP,
    http: (request, next) => next(setHeader(request, "Origin", undefined)),
  }),
  {
    name: "http/foreign-origin-400",
    summary: "Refuses a foreign Origin with 400, not 403.",
    trips: ["http/foreign-origin"],
    ...ON_HTTP,
    ...editAnswer((answer) => answer.status === 403 && (answer.status = 400)),
  },
  fault("http/version-header-refused", "Does not look at a legacy request's version header.", {
    ...ON_HTTP,
    revisions: ["2025-06-18", "2025-11-25"],
    http: (request, next) =>
      next(
        isModernRequest(request) || !messageIn(request)
          ? request
          : setHeader(request, HEADER.version, undefined),
      ),
  }),
  fault("http/get-stream", "Answers a GET with a web page.", {
    ...IN_SESSIONS,
    ...intercept(
      ({ method, url }) =>
        method === "GET" &&
        url.pathname === "/mcp" && {
          status: 200,
          headers: [["Content-Type", "text/html"]],
          body: "<h1>Orders</h1>",
        },
    ),
  }),
  fault(
    "http/version-header-assumed",
    "Refuses a newer session's request that lacks the version header.",
    {
      ...IN_SESSIONS,
      ...intercept((request) => {
        const newer = (sessionOf(request)?.revision ?? "") >= "2025-06-18";
        const bare =
          !has(request, HEADER.version) && !isModernRequest(request) && messageIn(request);
        return newer && bare && refusal(request, 400, "The version header is missing.");
      }),
    },
  ),
  fault("http/get-and-delete-405", "Has no legacy side, and answers GET and DELETE with 404.", {
    ...modernOnly,
    ...intercept(({ method }) => ["GET", "DELETE"].includes(method) && emptyAnswer(404)),
  }),
  fault("http/session-header-ignored", "Has no legacy side, and refuses Mcp-Session-Id.", {
    ...modernOnly,
    ...intercept((request) => has(request, HEADER.session) && refusal(request, 404, "No session.")),
  }),
  fault("http/last-event-id-ignored", "Has no legacy side, and refuses Last-Event-ID.", {
    ...modernOnly,
    ...intercept((request) => has(request, HEADER.lastEventId) && refusal(request, 400, "No.")),
  }),
  fault(
    "http/header-name-case",
    "Finds the session only when its header is spelt Mcp-Session-Id.",
    {
      ...IN_SESSIONS,
      http(request, next) {
        const missed =
          header(request.headers, HEADER.session) !== headerSpelt(request, HEADER.session);
        return next(missed ? setHeader(request, HEADER.session, "unknown") : request);
      },
    },
  ),
  {
    name: "http/lower-case-only",
    summary: "Sees an MCP header only when its name is in lower case.",
    trips: ["http/header-name-case"],
    ...ON_HTTP,
    http: (request, next) =>
      next({
        ...request,
        headers: request.headers.filter(
          ([name]) => !/^mcp-/i.test(name) || name === name.toLowerCase(),
        ),
      }),
  },
  fault("http/get-stream-first", "Refuses a session's first request if its GET stream is open.", {
    ...IN_SESSIONS,
    fresh() {
      const stages = new Map<string | undefined, "streaming" | "working">();
      return intercept((request) => {
        const id = header(request.headers, HEADER.session);
        const asks = request.method === "POST" && request.body.includes('"id"');
        if (id === undefined || stages.get(id) === "working") return undefined;
        if (request.method === "GET") {
          stages.set(id, "streaming");
          request.signal.addEventListener("abort", () => stages.set(id, "working"));
        } else if (asks && !stages.has(id)) stages.set(id, "working");
        else if (asks) return refusal(request, 409, "This session is busy.");
        return undefined;
      });
    },
  }),
  fault(
    "http/accept-list",
    "Compares Accept with one exact string.",
    refusingPost(406, ({ headers }) => header(headers, "accept") !== `${MEDIA.json}, ${MEDIA.sse}`),
  ),
  fault(
    "http/content-type-charset",
    "Compares Content-Type with one exact string.",
    refusingPost(415, (request) => contentType(request) !== MEDIA.json),
  ),
  fault(
    "http/content-type-case",
    "Knows the media type only in lower case.",
    refusingPost(415, (request) => !contentType(request).startsWith(MEDIA.json)),
  ),
  fault(
    "http/chunked-body",
    "Insists on Content-Length.",
    refusingPost(411, ({ headers }) => isChunked(headers)),
  ),
  fault(
    "http/header-order",
    "Wants Content-Type to come before Accept.",
    refusingPost(400, ({ headers }) =>
      /^accept$/i.test(headers.find(([name]) => /^(accept|content-type)$/i.test(name))?.[0] ?? ""),
    ),
  ),
  fault(
    "http/unknown-header",
    "Refuses any header that starts with X-.",
    refusingPost(400, ({ headers }) => headers.some(([name]) => /^x-/i.test(name))),
  ),
  fault(
    "http/answer-type",
    "Labels its JSON answer to prompts/list as text/plain.",
    ON_HTTP,
    editAnswer((answer, request) => {
      if (!asks(request, "prompts/list") || mediaType(answer.headers) !== MEDIA.json) return;
      answer.headers = withHeader(answer.headers, "Content-Type", "text/plain");
    }),
  ),
  fault(
    "http/header-not-repeated",
    "Sends the session id twice.",
    IN_SESSIONS,
    editAnswer(({ headers }) => {
      const id = header(headers, HEADER.session);
      if (id !== undefined) headers.push([HEADER.session, id]);
    }),
  ),
  fault(
    "http/allow-on-405",
    "Turns down DELETE with a 405 that has no Allow.",
    IN_SESSIONS,
    intercept(({ method }) => method === "DELETE" && emptyAnswer(405)),
  ),
  fault(
    "http/no-redirect",
    "Redirects each GET to the URL with a trailing slash.",
    IN_SESSIONS,
    intercept(
      ({ method, url }) =>
        method === "GET" &&
        url.pathname.endsWith("/mcp") &&
        emptyAnswer(307, [["Location", `${url.pathname}/`]]),
    ),
  ),
  fault(
    "http/retry-after",
    "Throttles one prompts/list in 20, from the first on, with a 429 that has no Retry-After.",
    ON_HTTP,
    {
      fresh() {
        let listed = 0;
        return intercept(
          (request) => asks(request, "prompts/list") && listed++ % 20 === 0 && emptyAnswer(429),
        );
      },
    },
  ),
  authFault("http/throttling", "Answers 500 when it has had too many requests.", {
    ...throttling,
    ...editAnswer((answer) => {
      if (answer.status === 429)
        Object.assign(answer, setHeader(answer, "Retry-After", undefined), { status: 500 });
    }),
  }),
  authFault("http/throttling-no-retry-after", "Throttles without saying for how long.", {
    trips: ["http/throttling"],
    ...throttling,
    ...editAnswer((answer) => Object.assign(answer, setHeader(answer, "Retry-After", undefined))),
  }),
];
