/** When a server may ask something of its client. */
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../../../spec/clauses/protocol/lifecycle.ts";
import { brief } from "../../../wire/json.ts";
import type { Rule } from "../../../engine/rule.ts";
import { member, noMessage, seenWhole } from "./reading.ts";

const IS_REQUEST = 'has("method") and has("id")';

export const noServerRequests: Rule = {
  id: "jsonrpc/no-server-requests",
  title: "A modern server sends no requests",
  party: "server",
  clause: jsonrpcClauses.noServerRequests,
  fix: 'Return a result of the type "input_required", with what you need in inputRequests.',
  explainedBy: ["jsonrpc/envelope"],
  watch(tally) {
    /** Processes that also hold a legacy session, to which a request may belong. */
    const ofBothEras = new Set<number>();
    return {
      any({ session, channel }) {
        if (session.transport === "stdio" && session.negotiatedAt !== undefined)
          ofBothEras.add(channel);
      },
      message(event) {
        const { from, message, channel } = event;
        if (from !== "server" || (message.kind === "request" && ofBothEras.has(channel))) return;
        tally.saw(
          event,
          message.kind === "request" && {
            message: `The server sent the request ${brief(message.method)}.`,
            marks: member("method", message.method),
            assertion: noMessage(IS_REQUEST),
          },
        );
      },
    };
  },
};

export const serverWaits: Rule = {
  id: "lifecycle/server-waits",
  title: "The server asks for nothing before the client is initialized",
  party: "server",
  clause: lifecycleClauses.serverWaits,
  fix: "Send requests such as roots/list from the handler of notifications/initialized.",
  watch: (tally) => ({
    message(event) {
      const { from, message, session } = event;
      if (from !== "server" || !seenWhole(event, tally)) return;
      if (event.answers?.method === "initialize") return tally.saw(event);
      if (message.kind !== "request" || message.method === "ping") return;
      tally.saw(
        event,
        !session.initialized && {
          message: `The server sent the request ${brief(message.method)} before notifications/initialized.`,
          marks: member("method", message.method),
          assertion: noMessage(`${IS_REQUEST} and .method != "ping"`),
        },
      );
    },
  }),
};
