import type { Side } from "../../capture/events.ts";
import type { Rule } from "../../engine/rule.ts";
import { idFor } from "../common/events.ts";
import { jsonrpcClauses } from "./clauses.ts";

export const utf8 = (side: Side): Rule => ({
  ...idFor(side, "jsonrpc/utf-8", "client/utf-8"),
  title: "Messages are encoded in UTF-8",
  headline: "A message is not valid UTF-8",
  clause: jsonrpcClauses.utf8,
  fix: "Encode as UTF-8 whatever the locale. On Windows, set the encoding of the standard streams yourself.",
  watch(tally) {
    const breach = {
      message: `The ${side} sent bytes that are not UTF-8.`,
      marks: ["\uFFFD"],
      assertion: '.body | contains("\\ufffd") | not',
    };
    return {
      line(event) {
        const { kind, messages } = event.line;
        if (event.from !== side || messages.length === 0) return;
        tally.saw(event, kind === "invalid-utf8" && breach);
      },
      request(event) {
        if (side === "client" && event.sent) tally.saw(event, event.invalidUtf8 && breach);
      },
      end(event) {
        const { response } = event.exchange;
        // An error page is no message, and may be in any encoding.
        if (side === "client" || !response?.body || response.status >= 300) return;
        tally.saw(event, event.invalidUtf8 && breach);
      },
    };
  },
});
