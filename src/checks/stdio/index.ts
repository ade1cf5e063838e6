import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { stdioClauses } from "./clauses.ts";
import { exitsOnEof } from "./exits-on-eof.ts";
import { noBlankLines, oneLine, onlyMessages } from "./lines.ts";
import { joinedMessages, splitMessage } from "./variations.ts";

export const area: Area = {
  clauses: [stdioClauses],
  checks: [
    exitsOnEof,
    splitMessage,
    joinedMessages,
    noBlankLines,
    ...forBothSides(onlyMessages, oneLine),
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
