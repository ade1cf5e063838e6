import type { Freedom } from "../../server/demo/switches.ts";
import {
  editAnswer,
  intercept,
  isModernRequest,
  sessionOf,
  setHeader,
} from "../../server/demo/wrap.ts";
import { notAllowed } from "../../server/kit/transports/answers.ts";
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { inSessions, promiseNoChanges } from "../common/freedoms.ts";
import { httpClauses } from "../http/clauses.ts";
import { sessionClauses } from "./clauses.ts";

const SESSION_REQUESTS = 12;

const ODD_SUFFIX = '~!"#$%&()*+/:<=>?@[]^{|}';

export const freedoms: Freedom[] = [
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
];
