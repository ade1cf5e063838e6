import type { Rule } from "../../engine/rule.ts";
import { ERROR } from "../../spec/names.ts";
import { objectAt } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";
import { ELICITATION, followReplies } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { elicitationClauses } from "./clauses.ts";

export const refusalHandled: Rule = {
  id: "elicitation/refusal-handled",
  title: "A declined elicitation brings no internal error",
  headline: "A declined elicitation brings an internal error",
  party: "server",
  clause: elicitationClauses.refusalHandled,
  // The server may have noticed, and chosen that code; or something else went wrong.
  atMost: "warn",
  fix: "Look at action before you read content, and answer a decline or a cancel with a result that says so.",
  watch(tally) {
    const repliesIn = followReplies(ELICITATION);
    const refusing = new WeakSet<Request>();
    return {
      message(event) {
        const { message, answers } = event;
        const replies = repliesIn(event);
        if (message.kind === "request" && replies.length > 0) {
          // With other responses beside them, an error might be about those.
          const all = Object.keys(objectAt(message.params, "inputResponses") ?? {});
          const refused = replies.filter(
            ({ result: { action } }) => action === "decline" || action === "cancel",
          );
          if (refused.length === all.length) refusing.add(message);
        }
        if (!answers || !refusing.has(answers)) return;
        tally.saw(
          event,
          message.kind === "error" &&
            message.code === ERROR.internal && {
              ...pointAt(event, ["error", "code"]),
              message: `${answers.method} got error ${ERROR.internal} once the user had turned its elicitation down.`,
            },
        );
      },
    };
  },
};
