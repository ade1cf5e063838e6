import type { SessionState, TranscriptEvent } from "../../../capture/events.ts";
import type { Exchange } from "../../../capture/exchange.ts";
import { Recent } from "../../../capture/recent.ts";
import { sentFrom } from "../../../engine/interests.ts";
import type { Rule } from "../../../engine/rule.ts";
import { at, brief, type Json } from "../../../wire/json.ts";
import { idKey } from "../../../wire/jsonrpc.ts";
import { SeenIds } from "../../common/seen-ids.ts";
import { jsonrpcClauses } from "../../jsonrpc/clauses.ts";
import { clientRequest } from "../requests.ts";

const REMEMBERED_STEPS = 500;

const keyOf = ({ session }: TranscriptEvent, id: Json | undefined) => `${session.id} ${idKey(id)}`;

/** Integers past 2^53 are rounded when read, so two different ones may look the same. */
const isComparable = (id: Json) => typeof id === "string" || Number.isSafeInteger(id);

export const uniqueIds: Rule = {
  id: "client/unique-ids",
  title: "Each request has an id of its own",
  headline: "A request id is invalid or used twice",
  party: "client",
  clause: jsonrpcClauses.idNotReused,
  explainedBy: ["client/resumes-by-get"],
  fix: "Take ids from a counter that lasts as long as the session.",
  watch(tally) {
    const used = new SeenIds(true);
    const latest: { session: SessionState; id: Json; exchange: Exchange }[] = [];
    let count = 0;
    return {
      only: sentFrom("client", "request"),
      message(event) {
        const request = clientRequest(event);
        if (!request || event.session.ambiguous || !isComparable(request.id)) return;
        const { session, exchange } = event;
        const { id } = request;
        tally.saw(
          event,
          used.has(event, id) && {
            message: `The client used the id ${brief(id)} twice in one session.`,
            path: ".id",
            after: latest.filter((step) => step.session === session && step.id === id).slice(0, 1),
          },
        );
        used.add(event, id);
        latest[count++ % REMEMBERED_STEPS] = { session, id, exchange };
      },
      // A request that was redirected, refused or lost may be sent again as it was.
      inAnyRevision: {
        end(event) {
          if (event.sent?.kind !== "messages") return;
          const { response, ending } = event.exchange;
          const taken = response !== undefined && response.status < 300;
          const lost = ending === "complete" ? [] : event.unanswered;
          for (const message of taken ? lost : event.sent.messages) {
            if (message.kind === "request") used.delete(event, message.id);
          }
        },
      },
    };
  },
};

export const idsInFlight: Rule = {
  id: "client/ids-in-flight",
  title: "Requests under way have different ids",
  headline: "Two requests under way have the same id",
  party: "client",
  clause: jsonrpcClauses.idNotInFlight,
  fix: "Give a request an id that no unanswered request has.",
  watch(tally) {
    const open = new Recent<string, Exchange>(REMEMBERED_STEPS);
    return {
      message(event) {
        const { message, from } = event;
        if (from !== "client" || !("method" in message)) return;
        if (message.kind === "notification") {
          if (message.method === "notifications/cancelled")
            open.delete(keyOf(event, at(message.params, "requestId")));
          return;
        }
        if (!isComparable(message.id)) return;
        const key = keyOf(event, message.id);
        const other = open.get(key);
        open.set(key, event.exchange);
        if (other && event.session.ambiguous) {
          return tally.unsure(
            event,
            "Two requests shared an id, but may be from two copies of the client.",
          );
        }
        tally.saw(
          event,
          other && {
            message: `The client used the id ${brief(message.id)} while a request with that id was unanswered.`,
            path: ".id",
            after: [{ exchange: other }],
          },
        );
      },
      inAnyRevision: {
        message(event) {
          if (event.session.era === "modern" && event.answers)
            open.delete(keyOf(event, event.answers.id));
        },
        end(event) {
          if (event.session.era !== "modern") return;
          for (const { id } of event.unanswered) open.delete(keyOf(event, id));
        },
      },
    };
  },
};

export const noResponses: Rule = {
  id: "client/no-responses",
  title: "A modern client sends no response",
  headline: "A modern client sends a response",
  party: "client",
  clause: jsonrpcClauses.noClientResponses,
  fix: "Give the server its input in the inputResponses of a retry.",
  watch: (tally) => ({
    only: sentFrom("client"),
    message(event) {
      // A server that sends a request in this era has brought the answer on itself.
      if (event.from !== "client" || event.answers) return;
      tally.saw(
        event,
        !("method" in event.message) && { message: "The client sent a JSON-RPC response." },
      );
    },
  }),
};
