/** The frame for a rule about a server that does something without declaring it. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { formatPath, type JsonPath } from "../../wire/json.ts";
import { declares, resultFor } from "./features.ts";

export interface Use {
  /** The path in the server's capabilities that has to be there. */
  needs: JsonPath;
  /** What to report if it is not. Its assertion need only say that the use has stopped. */
  breach(): Breach;
}

export function eachUse(useIn: (event: MessageEvent) => Use | undefined): Rule["watch"] {
  return (tally) => {
    // A legacy exchange starts with the handshake anyway.
    const discoveries = new WeakMap<SessionState, Pick<MessageEvent, "exchange">>();
    return {
      message(event) {
        const { session, exchange } = event;
        if (resultFor(event, "server/discover")) discoveries.set(session, { exchange });
        const { capabilities } = session.server;
        const use = capabilities && useIn(event);
        if (!use) return;
        if (declares(capabilities, ...use.needs)) return tally.saw(event);
        const breach = use.breach();
        const discovery = discoveries.get(session);
        const declared = formatPath(["response", "result", "capabilities", ...use.needs]);
        tally.saw(event, {
          ...breach,
          assertion: `any(.answers[]; try ${declared}) or (${breach.assertion})`,
          after: discovery && [discovery],
        });
      },
    };
  };
}
