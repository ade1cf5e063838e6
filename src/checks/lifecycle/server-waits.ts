import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { IS_REQUEST, member, noMessage, seenWhole } from "../common/events.ts";
import { lifecycleClauses } from "./clauses.ts";

export const serverWaits: Rule = {
  id: "lifecycle/server-waits",
  title: "The server asks for nothing before the client is initialized",
  headline: "The server sends a request before the client is initialized",
  party: "server",
  clause: lifecycleClauses.serverWaits,
  fix: "Send requests such as roots/list from the handler of notifications/initialized.",
  watch: (tally) => ({
    only: sentFrom("server"),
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
