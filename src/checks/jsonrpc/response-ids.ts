/** Each request gets one response, under its own id. */
import type { Side } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { REQUESTS, UNUSUAL_IDS, VALUE_KINDS } from "../../spec/places.ts";
import { brief } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { idFor, keyIn, member, noMessage, REMEMBERED, resumedAfter } from "../common/events.ts";
import { jsonrpcClauses as clauses } from "./clauses.ts";
import { watchPairings, type PairingState } from "./pairing.ts";

function idBreach(pairing: PairingState): Breach | undefined {
  const { id, kind } = pairing.response;
  const about = {
    clause: kind === "error" ? clauses.errorIdEchoed : clauses.idEchoed,
    path: ".id",
    marks: member("id", id),
  };
  if (pairing.kind === "invented") {
    return {
      ...about,
      message: `A response has the id ${brief(id)}, which no request had.`,
      fix: "Copy the request's id. Where there is no request, or its id cannot be read, leave the id out or make it null.",
      assertion: noMessage(`(has("method") | not) and .id == ${idKey(id)}`),
    };
  }
  if (pairing.kind !== "wrong-id") return undefined;
  const { request, asked, event } = pairing;
  return {
    ...about,
    message: `The request ${brief(request.method)} had the id ${brief(request.id)}, and its response has ${id === undefined ? "none" : brief(id)}.`,
    after: asked.exchange === event.exchange ? undefined : [asked],
    assertion: `.response.id == ${idKey(request.id)}${kind === "error" ? " or (.status >= 400 and .response.id == null)" : ""}`,
  };
}

export const idEchoed = (side: Side): Rule => ({
  ...idFor(side, "jsonrpc/id-echoed", "client/id-echoed"),
  title: "A response carries the id of its request",
  headline: "A response does not carry the id of its request",
  clause: clauses.idEchoed,
  covers: [clauses.errorIdEchoed],
  places: [...REQUESTS, ...VALUE_KINDS, ...UNUSUAL_IDS],
  fix: "Copy the request's id into the response as it came, with its JSON type.",
  watch: (tally) =>
    watchPairings(side, tally, (pairing) => {
      if (pairing.kind === "repeated" || pairing.kind === "to-notification") return;
      tally.saw(pairing.event, idBreach(pairing));
    }),
});

function strayBreach(pairing: PairingState): Breach | undefined {
  const { event, response } = pairing;
  if (pairing.kind === "repeated") {
    return {
      message: `The request with the id ${brief(response.id)} got a second response.`,
      marks: member("id", response.id),
      assertion: `[.messages[] | select((has("method") | not) and .id == ${idKey(response.id)})] | length <= 1`,
    };
  }
  if (pairing.kind !== "to-notification") return undefined;
  const { notification } = pairing;
  return {
    message: `A notification drew the response ${brief(response.value)}.`,
    clause: clauses.notificationUnanswered,
    marks: [event.text],
    after: notification.exchange === event.exchange ? undefined : [notification],
    fix: "Send nothing for a message that has no id, even when its method is unknown.",
    assertion: 'all(.answers[].messages[]; has("method") or .id != null)',
  };
}

export const noStrayResponse = (side: Side): Rule => ({
  ...idFor(side, "jsonrpc/no-stray-response", "client/no-stray-response"),
  title: "A request is answered only once, and a notification never",
  headline: "A response is sent where none is due",
  clause: clauses.requestsAnswered,
  covers: [clauses.notificationUnanswered],
  places: ["a notification", "an unknown notification"],
  fix: "Send one response for each request: return from the handler once it has answered.",
  // Each half of a message that was misread may draw an error of its own.
  explainedBy: [
    idFor(side, "jsonrpc/id-echoed", "client/id-echoed").id,
    ...(side === "server" ? ["stdio/split-message"] : []),
  ],
  watch: (tally) =>
    watchPairings(side, tally, (pairing) => {
      if (pairing.kind === "wrong-id" || pairing.kind === "invented") return;
      tally.saw(pairing.event, strayBreach(pairing));
    }),
});

export const idNotReused: Rule = {
  id: "jsonrpc/id-not-reused",
  title: "The server's own requests each have a new id",
  headline: "The server uses a request id twice",
  party: "server",
  clause: clauses.idNotReused,
  fix: "Number your requests from one counter for the whole session.",
  explainedBy: ["streams/no-broadcast"],
  watch(tally) {
    const used = new Recent<string, Breach["after"]>(REMEMBERED);
    return {
      only: sentFrom("server", "request"),
      message(event) {
        const { from, message, session, exchange } = event;
        if (from !== "server" || message.kind !== "request" || session.ambiguous) return;
        // A resumed stream may replay a request that we have seen.
        if (resumedAfter(exchange) !== undefined) return;
        const key = keyIn(event, message.id);
        const first = used.get(key);
        used.set(key, [{ exchange }]);
        tally.saw(
          event,
          first && {
            message: `The server used the id ${brief(message.id)} for a second request.`,
            marks: member("id", message.id),
            after: first.filter((earlier) => earlier.exchange !== exchange),
            assertion:
              '[.answers[].messages[] | select(has("method") and has("id")) | .id] | length == (unique | length)',
          },
        );
      },
    };
  },
};
