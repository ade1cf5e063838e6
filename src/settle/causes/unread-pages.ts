import { paginationClauses } from "../../checks/pagination/clauses.ts";
import { conductChecks } from "../../checks/settle/conduct.ts";
import { isListing } from "../outcome/job.ts";
import { paramsIn, resultIn } from "../read/turns.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The list goes on, and the client does not ask for the rest. */
export const unreadPages: KnownCause = (context) => {
  const { turn, symptom } = context.dispute;
  const cursor = resultIn(turn)?.nextCursor;
  if (symptom.kind !== "answer" || !isListing(turn) || typeof cursor !== "string") return undefined;
  if (context.file.turns.some((other) => paramsIn(other)?.cursor === cursor)) return undefined;
  return rulingFor(context, {
    check: conductChecks.goesOn,
    clause: paginationClauses.followed,
    message: "The answer has a nextCursor, and the client does not ask for the next page.",
    fix: "Send the request again with that cursor, until an answer has no nextCursor.",
    repro: false,
  });
};
