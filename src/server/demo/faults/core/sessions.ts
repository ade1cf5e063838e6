/** Servers that mishandle legacy sessions, or legacy habits once they have no sessions. */
import { HEADER } from "../../../../spec/names.ts";
import { MODERN } from "../../../../spec/revisions.ts";
import { header } from "../../../../wire/headers.ts";
import { stringAt } from "../../../../wire/json.ts";
import type { Definition } from "../../../kit/definition.ts";
import type { HttpRequest } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import { editAnswer, emptyAnswer, intercept, isModernRequest, jsonIn } from "../../wrap.ts";
import { messageIn, refusal, sessionOf } from "../../wrap.ts";
import { IN_SESSIONS, MODERN_HTTP, tripping } from "./fault.ts";

const has = ({ headers }: HttpRequest, name: string) => header(headers, name) !== undefined;

const modernOnly = {
  ...MODERN_HTTP,
  setup: (definition: Definition) => void (definition.revisions = MODERN),
};

export const sessionFaults: Fault[] = [
  tripping("sessions/missing-id", "Answers a request without a session id with 404.", {
    ...IN_SESSIONS,
    ...editAnswer((answer) => {
      const why = stringAt(jsonIn(answer), "error", "message");
      if (why?.includes(`${HEADER.session} header is missing`)) answer.status = 404;
    }),
  }),
  tripping("sessions/ended-gets-404", "Answers 400 once a session has ended.", {
    ...IN_SESSIONS,
    ...intercept(
      (request) =>
        has(request, HEADER.session) && !sessionOf(request) && refusal(request, 400, "No session."),
    ),
  }),
  tripping("sessions/unknown-id", "Answers 400 to a session id that it does not remember.", {
    ...IN_SESSIONS,
    fresh() {
      const issued = new Set<string | undefined>([undefined]);
      return {
        async http(request, next) {
          if (!issued.has(header(request.headers, HEADER.session))) {
            return refusal(request, 400, "No session.");
          }
          const answer = await next(request);
          issued.add(header(answer.headers, HEADER.session));
          return answer;
        },
      };
    },
  }),
  tripping("http/get-stream", "Answers a GET with a web page.", {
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
  tripping(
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
  tripping("http/get-and-delete-405", "Has no legacy side, and answers GET and DELETE with 404.", {
    ...modernOnly,
    ...intercept(({ method }) => ["GET", "DELETE"].includes(method) && emptyAnswer(404)),
  }),
  tripping("http/session-header-ignored", "Has no legacy side, and refuses Mcp-Session-Id.", {
    ...modernOnly,
    ...intercept((request) => has(request, HEADER.session) && refusal(request, 404, "No session.")),
  }),
  tripping("http/last-event-id-ignored", "Has no legacy side, and refuses Last-Event-ID.", {
    ...modernOnly,
    ...intercept((request) => has(request, HEADER.lastEventId) && refusal(request, 400, "No.")),
  }),
  tripping("versioning/initialize-names-versions", "Has no legacy side, and does not say so.", {
    revisions: MODERN,
    setup: modernOnly.setup,
    outgoing(message, { request }) {
      if (request?.method === "initialize") message.error = { code: -32601, message: "No." };
    },
  }),
];
