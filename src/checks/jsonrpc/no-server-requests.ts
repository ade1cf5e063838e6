import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { IS_REQUEST, member, noMessage } from "../common/events.ts";
import { jsonrpcClauses } from "./clauses.ts";

export const noServerRequests: Rule = {
  id: "jsonrpc/no-server-requests",
  title: "A modern server sends no requests",
  headline: "A modern server sends a request",
  party: "server",
  clause: jsonrpcClauses.noServerRequests,
  fix: 'Return a result of the type "input_required", with what you need in inputRequests.',
  explainedBy: ["jsonrpc/envelope"],
  watch(tally) {
    /** Processes that also hold a legacy session, to which a request may belong. */
    const ofBothEras = new Set<number>();
    return {
      inAnyRevision: {
        line({ session, channel }) {
          if (session.negotiatedAt !== undefined) ofBothEras.add(channel);
        },
      },
      only: sentFrom("server"),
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
