import type { SessionState } from "../../capture/events.ts";
import { callsOf } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { notificationsDeclared } from "../capabilities/declared.ts";
import { announced } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { resourceClauses } from "./clauses.ts";

export const updatesSubscribed: Rule = {
  id: "resources/updates-subscribed",
  title: "Updates go only to subscribers",
  headline: "An update is sent without a subscription",
  party: "server",
  clause: resourceClauses.updatesSubscribed,
  fix: "Send notifications/resources/updated only after resources/subscribe, and only to that session.",
  explainedBy: [notificationsDeclared.id],
  watch(tally) {
    // An update can name a part of the subscribed resource, so URIs cannot be compared.
    const subscribers = new WeakSet<SessionState>();
    return {
      only: callsOf("resources/subscribe", "notifications/resources/updated"),
      message(event) {
        const { message, session } = event;
        if (message.kind === "request" && message.method === "resources/subscribe") {
          subscribers.add(session);
        }
        if (announced(event) !== "notifications/resources/updated") return;
        if (!session.sawStart || session.ambiguous) return;
        tally.saw(
          event,
          !subscribers.has(session) && {
            ...pointAt(event, ["method"]),
            message: `The server announced an update of ${brief(stringAt(message.value, "params", "uri"))} to a client that never subscribed.`,
          },
        );
      },
    };
  },
};
