import { paginationClauses } from "../../checks/pagination/clauses.ts";
import { conductChecks } from "../../checks/settle/conduct.ts";
import { isListing } from "../outcome/job.ts";
import { paramsIn, resultIn } from "../read/turns.ts";
import { CLIENT_ON_TRIAL } from "../ruling/ruling.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The list goes on, and the client does not ask for the rest. */
export const unreadPages: KnownCause = (context) => {
  const { turn, symptom } = context.dispute;
  const cursor = resultIn(turn)?.nextCursor;
  if (symptom.kind !== "answer" || !isListing(turn) || typeof cursor !== "string") return undefined;
  if (context.file.turns.some((other) => paramsIn(other)?.cursor === cursor)) return undefined;
  const message = "The answer has a nextCursor, and the client does not ask for the next page.";
  if (!context.clientFailed) {
    return {
      party: "undetermined",
      sentences: [message, "It may have needed no more, and nothing here shows that it failed."],
      differences: [{ description: "the client leaves a nextCursor unread" }],
      problem: { cause: "The file does not show that the client failed.", next: CLIENT_ON_TRIAL },
    };
  }
  return rulingFor(context, {
    check: conductChecks.goesOn,
    clause: paginationClauses.followed,
    message,
    fix: "Send the request again with that cursor, until an answer has no nextCursor.",
    repro: false,
  });
};
