import type { Rule } from "../../rule.ts";
import { asked, cancelledByRequest, cursors, polling } from "./asking.ts";
import { cancellation, progressStops, related, results, statuses } from "./course.ts";
import { created, fields, ids } from "./creation.ts";

const running = [created, ids, fields, statuses, cancellation, results, related, progressStops];
const asking = [asked, cancelledByRequest, polling, cursors];

export const tasksRules: Rule[] = [...running, ...asking].flatMap((make) => [
  make("server"),
  make("client"),
]);
