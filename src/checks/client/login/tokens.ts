import type { EventOf, SessionState } from "../../../capture/events.ts";
import {
  bearerIn,
  challenged,
  gotToken,
  sawNoToken,
  statusOf,
  type AccessEvent,
  type LoginEvent,
} from "../../../capture/login-facts.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { header } from "../../../wire/headers.ts";
import { tokenClauses } from "../../auth/token-clauses.ts";
import { isBare, nameOf, sawHeaders } from "../requests.ts";
import { ON_CLIENT_LOGINS, PerServer } from "./steps.ts";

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
    const authorized = new WeakMap<SessionState, number>();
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

interface Unused {
  /** The latest token response, until its token is sent. */
  issued?: LoginEvent;
  earlierToken?: unknown;
  refused?: [AccessEvent, Breach];
}

/** What a refused request has in place of the new token, where the file shows that. */
function inPlaceOfToken(event: AccessEvent, state: Unused, hidden: boolean): Breach | undefined {
  const { exchange } = event;
  const { headers } = exchange.request;
  const sent = bearerIn(exchange);
  const has = (what: string) => ({
    message: `The client got an access token, but then sent ${nameOf(event)} ${what}.`,
  });
  if (sent !== undefined) {
    const other = ["id_token", "refresh_token"].find((key) => state.issued?.answer?.[key] === sent);
    if (other) return has(`with the ${other} in its place`);
    return sent === state.earlierToken ? has("with the earlier one") : undefined;
  }
  if (header(headers, "authorization")) return has("without the scheme Bearer");
  if (!hidden) return has("without it");
  // A browser leaves the header out of its log, so only the server's answer shows what came.
  const inBrowser = header(headers, "user-agent")?.startsWith("Mozilla/");
  const unnamed = !inBrowser && challenged(exchange, "error") === undefined;
  return sawNoToken(exchange) || unnamed
    ? { ...has("without it, to judge by the 401"), atMost: "warn" }
    : undefined;
}

export const tokenUsed: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/token-used",
  title: "The client sends the token that it got",
  headline: "The client gets a token and does not send it",
  observes: "OAuth token sent after the login",
  clause: tokenClauses.inHeader,
  explainedBy: [tokenInHeader.id],
  fix: "After each login or refresh, send the new access_token as Authorization: Bearer.",
  watch(tally) {
    const servers = new PerServer<Unused>(() => ({}));
    const hidden = tally.capture.blind.includes("credentials");
    // A request may have been on its way already, so it counts only if none with the token follows.
    const close = ({ refused, issued }: Unused) =>
      refused && issued && sawHeaders(tally, refused[0], { ...refused[1], after: [issued] });
    return {
      login(event) {
        if (!gotToken(event)) return;
        const state = servers.of(event);
        close(state);
        state.refused = undefined;
        state.issued = event;
      },
      access(event) {
        const state = servers.of(event);
        const { exchange } = event;
        const { issued } = state;
        const sent = bearerIn(exchange);
        if (!issued) return void (state.earlierToken = sent);
        const carries = sent !== undefined && sent === issued.answer?.access_token;
        if (carries || (hidden && statusOf(exchange) < 300)) {
          if (carries) tally.saw(event);
          Object.assign(state, { issued: undefined, refused: undefined, earlierToken: sent });
          return;
        }
        const [agent, own] = [exchange, issued.login.challenge].map(({ request }) =>
          header(request.headers, "user-agent"),
        );
        if (statusOf(exchange) !== 401 || exchange.at < issued.endedAt) return;
        const breach = agent === own && !isBare(event) && inPlaceOfToken(event, state, hidden);
        if (breach) state.refused ??= [event, breach];
      },
      finish: () => servers.all().forEach(close),
    };
  },
};
