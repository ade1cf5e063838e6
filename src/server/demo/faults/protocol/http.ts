/** Faults in the status and headers of answers. */
import { HEADER, MEDIA } from "../../../../spec/names.ts";
import { header, mediaType, withHeader, withoutHeader } from "../../../../wire/headers.ts";
import type { HttpRequest, Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import { editAnswer, emptyAnswer, intercept, messageIn, setHeader } from "../../wrap.ts";
import { fault, IN_SESSIONS, ON_HTTP } from "./fault.ts";

const asks = (request: HttpRequest, method: string) => messageIn(request)?.value.method === method;

/** Hands out other session ids than the server's own. */
function renameSessions(rename: (id: string, count: number) => string): () => Layer {
  return () => {
    const real = new Map<string, string>();
    return {
      async http(request, next) {
        const named = header(request.headers, HEADER.session);
        const known = named === undefined ? undefined : real.get(named);
        const answer = await next(known ? setHeader(request, HEADER.session, known) : request);
        const id = header(answer.headers, HEADER.session);
        if (id === undefined) return answer;
        const shown = rename(id, real.size + 1);
        real.set(shown, id);
        return setHeader(answer, HEADER.session, shown);
      },
    };
  };
}

export const httpFaults: Fault[] = [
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
    "jsonrpc/request-answered",
    "Answers prompts/list with 200 and the body null.",
    ON_HTTP,
    editAnswer((answer, request) => {
      if (asks(request, "prompts/list") && answer.status === 200) answer.body = "null";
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
    "Throttles the first prompts/list with a 429 that has no Retry-After.",
    ON_HTTP,
    {
      fresh() {
        let listed = 0;
        return intercept(
          (request) => asks(request, "prompts/list") && listed++ === 0 && emptyAnswer(429),
        );
      },
    },
  ),
  fault("sessions/id-characters", "Puts a space in its session ids.", IN_SESSIONS, {
    fresh: renameSessions((id) => `session ${id}`),
  }),
  fault("sessions/id-unguessable", "Numbers its sessions 1, 2, 3.", IN_SESSIONS, {
    fresh: renameSessions((_, count) => String(count)),
  }),
  fault(
    "sessions/id-exposed-to-pages",
    "Allows a web page, but does not expose the session id to it.",
    IN_SESSIONS,
    editAnswer((answer) => {
      const headers = withoutHeader(answer.headers, "Access-Control-Expose-Headers");
      answer.headers = withHeader(headers, "Access-Control-Allow-Origin", "https://app.example");
    }),
  ),
];
