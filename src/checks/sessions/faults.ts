import type { Fault } from "../../server/demo/switches.ts";
import {
  editAnswer,
  intercept,
  jsonIn,
  refusal,
  sessionOf,
  setHeader,
} from "../../server/demo/wrap.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { HEADER } from "../../spec/names.ts";
import { header, withHeader, withoutHeader } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { fault, has, IN_SESSIONS } from "../common/faults.ts";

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

export const faults: Fault[] = [
  fault("sessions/missing-id", "Answers a request without a session id with 404.", {
    ...IN_SESSIONS,
    ...editAnswer((answer) => {
      const why = stringAt(jsonIn(answer), "error", "message");
      if (why?.includes(`${HEADER.session} header is missing`)) answer.status = 404;
    }),
  }),
  fault("sessions/ended-gets-404", "Answers 400 once a session has ended.", {
    ...IN_SESSIONS,
    ...intercept(
      (request) =>
        has(request, HEADER.session) && !sessionOf(request) && refusal(request, 400, "No session."),
    ),
  }),
  fault("sessions/unknown-id", "Answers 400 to a session id that it does not remember.", {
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
