import { hiddenByCors } from "../../../engine/judge/cors.ts";
import type { Rule } from "../../../engine/rule.ts";
import { HEADER } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { sessionClauses } from "../../sessions/clauses.ts";
import { followsHandshake, isBare, nameOf, sawHeaders } from "../requests.ts";

export const sessionIdSent: Rule = {
  id: "client/session-id-sent",
  title: "The session id goes with every request",
  headline: "A request lacks the session id that was issued",
  party: "client",
  clause: sessionClauses.idSent,
  transports: ["http"],
  fix: "Keep Mcp-Session-Id from the answer to initialize, whatever the case of its name, and send it with every later request.",
  watch: (tally) => ({
    request(event) {
      const { session, exchange } = event;
      if (session.sessionId === undefined || !followsHandshake(event) || isBare(event)) return;
      const missing = header(exchange.request.headers, HEADER.session) === undefined;
      if (missing && hiddenByCors(session)) {
        return tally.unsure(
          event,
          "The page could not read the session id, which CORS does not expose.",
        );
      }
      sawHeaders(
        tally,
        event,
        missing && {
          message: `${nameOf(event)} has no Mcp-Session-Id, though the server had assigned one.`,
        },
      );
    },
  }),
};
