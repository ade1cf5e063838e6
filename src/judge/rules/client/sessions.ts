import type { EventOf, Session } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { headerClauses } from "../../../spec/clauses/protocol/headers.ts";
import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import { sessionClauses } from "../../../spec/clauses/protocol/sessions.ts";
import { stdioClauses } from "../../../spec/clauses/protocol/stdio.ts";
import { HEADER, META } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import type { Rule } from "../../../engine/rule.ts";
import {
  followsHandshake,
  hiddenByCors,
  isBare,
  nameOf,
  placeOf,
  requestIn,
  sawHeaders,
} from "../requests.ts";

export const sessionIdSent: Rule = {
  id: "client/session-id-sent",
  title: "The session id goes with every request",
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

export const versionHeader: Rule = {
  id: "client/version-header",
  title: "Requests carry MCP-Protocol-Version",
  party: "client",
  clause: httpClauses.versionHeader,
  covers: [httpClauses.versionHeaderNegotiated, headerClauses.versionMatchesBody],
  transports: ["http"],
  explainedBy: ["client/single-headers"],
  fix: "Send MCP-Protocol-Version with the version in use on every request after the handshake.",
  watch: (tally) => ({
    request(event) {
      const { session, exchange } = event;
      const modern = session.era === "modern";
      const request = requestIn(event);
      if (modern ? !request : !followsHandshake(event) || isBare(event)) return;
      const sent = header(exchange.request.headers, HEADER.version);
      if (sent === undefined) {
        return sawHeaders(tally, event, {
          message: `${nameOf(event)} has no MCP-Protocol-Version header.`,
        });
      }
      const due = modern ? stringAt(request?.params, "_meta", META.version) : session.revision;
      const comparable = due !== undefined && (modern || !session.ambiguous);
      sawHeaders(
        tally,
        event,
        comparable &&
          sent !== due && {
            message: `${nameOf(event)} has the version ${brief(sent)} in its header, but ${modern ? "_meta says" : "the handshake agreed on"} ${brief(due)}.`,
            marks: [`${HEADER.version}: ${sent}`],
            clause: modern ? headerClauses.versionMatchesBody : httpClauses.versionHeaderNegotiated,
          },
      );
    },
  }),
};

/** A request recorded this soon after a 404 may have left before the client read that answer. */
const CROSSING_MS = 250;

export const restartsAfter404: Rule = {
  id: "client/restarts-after-404",
  title: "A 404 makes the client start again",
  party: "client",
  clause: sessionClauses.restartedAfter404,
  transports: ["http"],
  fix: "On a 404 to a request with a session id, drop the id and send a new initialize.",
  watch(tally) {
    const gone = new WeakMap<Session, { first: EventOf<"response">; repeatedAt?: number }>();
    const lastGone = new Recent<string, EventOf<"response">>(100);
    return {
      request(event) {
        const refusal = lastGone.get(placeOf(event));
        if (!refusal || requestIn(event)?.method !== "initialize") return;
        lastGone.delete(placeOf(event));
        const id = header(event.exchange.request.headers, HEADER.session);
        tally.saw(
          event,
          id === refusal.session.sessionId && {
            message:
              "After the 404, the client sent initialize with the old session id still attached.",
            marks: [`${HEADER.session}: ${id}`],
            after: [refusal],
          },
        );
      },
      response(event) {
        const { session, exchange, at } = event;
        const { method, headers } = exchange.request;
        const id = header(headers, HEADER.session);
        // Many servers answer a GET with 404 only because they have no route for it.
        if (exchange.response?.status !== 404 || method !== "POST" || id !== session.sessionId)
          return;
        if (id === undefined) return;
        const known = gone.get(session);
        if (!known) {
          gone.set(session, { first: event });
          lastGone.set(placeOf(event), event);
          return tally.unsure(
            event,
            "A session got 404, and the capture does not show what the client did next.",
          );
        }
        if (exchange.at <= known.first.at || !requestIn(event)) return;
        const knew =
          exchange.at > known.first.at + CROSSING_MS ||
          exchange.at > (known.repeatedAt ?? Infinity);
        known.repeatedAt ??= at;
        tally.saw(event, {
          message: `After a 404, the client sent ${nameOf(event)} in the same session, and did not start a new one.`,
          marks: [`${HEADER.session}: ${id}`],
          after: [known.first],
          atMost: knew ? undefined : "warn",
        });
      },
    };
  },
};

export const closesInputFirst: Rule = {
  id: "client/closes-input-first",
  title: "A server is stopped by closing its input",
  party: "client",
  clause: stdioClauses.shutdownByEof,
  transports: ["stdio"],
  // A capture does not show who sent a signal.
  atMost: "advisory",
  fix: "Close the server's standard input, wait for it to exit, and only then send SIGTERM.",
  watch: (tally) => ({
    exit(event) {
      if (event.afterEof) tally.saw(event);
      else if (event.signal === "SIGTERM") {
        tally.saw(event, {
          message: "The server got SIGTERM while its standard input was still open.",
        });
      }
    },
  }),
};
