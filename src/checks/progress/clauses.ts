/** Progress notifications. */
import { defineClauses } from "../../spec/define.ts";
import { VALUE_KINDS } from "../../spec/places.ts";

export const progressClauses = defineClauses("progress", {
  tokenType: {
    binds: "both",
    at: "v4nqsp",
    summary: "A progress token is a string or an integer.",
  },
  tokenUnique: {
    binds: "both",
    at: "tdsxy6 kabsgw",
    summary: "No two requests under way share a progress token.",
  },
  increases: {
    binds: "both",
    at: "3sskhg",
    summary: "Each notification for a token reports more progress than the one before.",
  },
  knownToken: {
    binds: "both",
    at: "omnx6a 12yurl 9hpjbx 9crpvq",
    places: [...VALUE_KINDS, "after an earlier request"],
    summary: "Progress names only the token of a request that is under way.",
  },
  stops: { binds: "both", at: "q5yi24", summary: "No progress follows the response." },
  taskToken: {
    binds: "both",
    at: "jlkjhw id7zis",
    summary: "A task reports progress under the token of the request that made it.",
  },
  taskStops: { binds: "both", at: "kpd2zg", summary: "No progress follows the end of a task." },
  sent: {
    binds: "both",
    at: "feyiid mst49g d4r47a 6ki7r2 pip553 khab9t e06vbr bov2ac hzdr5r",
    summary:
      "A request with a token can draw progress notifications, with a total and a message or without.",
  },
  optional: {
    binds: "both",
    at: "gv545a pon55q dzu3b8 v4p9p6 qh06xg 0dhiji",
    summary:
      "The receiver chooses whether to report progress, how often, and whether with a total.",
  },
  fractions: {
    binds: "both",
    at: "mdjsgn",
    summary: "Progress and total need not be whole numbers.",
  },
  messageReadable: {
    binds: "both",
    at: "4wyaej",
    summary: "A progress message means something to a person.",
    unseen: "That takes a person's judgement.",
  },
  rateLimited: {
    binds: "both",
    at: "9il1cw",
    summary: "Progress does not flood the peer.",
    unseen: "No rate is set.",
  },
});
