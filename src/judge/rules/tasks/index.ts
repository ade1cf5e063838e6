import type { Rule } from "../../../engine/rule.ts";
import { asked, cancelledByRequest, cursors, polling } from "./asking.ts";
import { cancellation, progressStops, related, results, statuses } from "./course.ts";
import { created, fields, ids } from "./creation.ts";
import { withHistory } from "./history.ts";

const ofBothSides = [
  created,
  ids,
  fields,
  statuses,
  cancellation,
  results,
  related,
  progressStops,
  asked,
];

export const tasksRules: Rule[] = [
  ...ofBothSides.flatMap((make) => [make("server"), make("client")]),
  ...[cancelledByRequest, polling, cursors].map((make) => make("client")),
].map(withHistory);
