import type { EventOf, Session } from "../../../capture/events.ts";
import type { Rule } from "../../../engine/rule.ts";
import { header } from "../../../wire/headers.ts";
import { tokenClauses } from "../../auth/token-clauses.ts";
import { isBare, nameOf, sawHeaders } from "../requests.ts";

const hasBearer = ({ exchange }: EventOf<"request" | "response">) =>
  /^(bearer|dpop) /i.test(header(exchange.request.headers, "authorization") ?? "");

export const tokenInHeader: Rule = {
  id: "client/token-in-header",
  title: "A token goes in a header, not in the URL",
  headline: "A token is sent in the URL",
  party: "client",
  clause: tokenClauses.notInUrl,
  covers: [tokenClauses.inHeader],
  transports: ["http", "sse"],
  fix: "Send the token as Authorization: Bearer, and keep it out of the URL.",
  watch: (tally) => ({
    request(event) {
      const inUrl = /[?&]access_token=/.test(event.exchange.request.url);
      // On HTTP+SSE it is the server that chooses the URL of a POST.
      if (event.session.transport === "sse" && event.exchange.request.method === "POST") return;
      if (!inUrl && !hasBearer(event)) return;
      tally.saw(
        event,
        inUrl && {
          message: `${nameOf(event)} has an access token in its URL.`,
          marks: ["access_token="],
        },
      );
    },
  }),
};

export const tokenEveryRequest: Rule = {
  id: "client/token-every-request",
  title: "The token goes with every request",
  headline: "A request goes without the token",
  party: "client",
  clause: tokenClauses.everyRequest,
  transports: ["http", "sse"],
  fix: "Send Authorization with each POST, GET and DELETE. A session id does not stand in for it.",
  watch(tally) {
    if (tally.capture.blind.includes("credentials")) return {};
    /** Sessions whose latest token was accepted. A client may drop one that has been refused. */
    const authorized = new WeakMap<Session, number>();
    return {
      response(event) {
        const { session, exchange } = event;
        const refused = exchange.response?.status === 401;
        if (hasBearer(event)) {
          if (refused) return void authorized.delete(session);
          if (authorized.has(session)) tally.saw(event);
          else authorized.set(session, event.at);
        } else if (
          (refused || (session.sessionId !== undefined && exchange.request.method !== "OPTIONS")) &&
          exchange.at > (authorized.get(session) ?? Infinity) &&
          !session.ambiguous &&
          !isBare(event)
        ) {
          sawHeaders(tally, event, {
            message: `${nameOf(event)} has no token, though earlier requests of the session had one.`,
          });
        }
      },
    };
  },
};
