/** Which exchanges to show, in the page and in the terminal alike. */
import { hasFailed, toolOf, type TimelineEntry, type Status } from "./model.ts";

export interface Filter {
  /** Words that must all stand somewhere in the exchange, in any case. */
  search?: string;
  method?: string;
  tool?: string;
  status?: Status | "failed";
  /** It breaks a rule with this verdict. */
  verdict?: string;
  /** It breaks this rule. */
  check?: string;
  session?: number;
  /** Only the exchanges with these numbers. */
  numbers?: readonly number[];
}

function holds(entry: TimelineEntry, word: RegExp): boolean {
  const { method, outcome, error, sent, received, lines, breaches = [] } = entry;
  const texts = [method, outcome, error, sent.head, sent.body, received.head, received.body];
  return (
    texts.some((text) => text !== undefined && word.test(text)) ||
    lines.some(({ text }) => text !== sent.body && text !== received.body && word.test(text)) ||
    breaches.some(({ check }) => word.test(check))
  );
}

export function matcher(filter: Filter): (entry: TimelineEntry) => boolean {
  const { search = "", method, tool, status, verdict, check, session, numbers } = filter;
  const words = search
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
  const tests = [
    method !== undefined && ((entry: TimelineEntry) => entry.method === method),
    tool !== undefined && ((entry: TimelineEntry) => toolOf(entry) === tool),
    status && (status === "failed" ? hasFailed : (entry: TimelineEntry) => entry.status === status),
    verdict &&
      ((entry: TimelineEntry) => entry.breaches?.some((breach) => breach.verdict === verdict)),
    check && ((entry: TimelineEntry) => entry.breaches?.some((breach) => breach.check === check)),
    session !== undefined && ((entry: TimelineEntry) => entry.session === session),
    numbers && ((entry: TimelineEntry) => numbers.includes(entry.number ?? 0)),
    ...words.map((word) => (entry: TimelineEntry) => holds(entry, word)),
  ].filter((test) => typeof test === "function");
  return (entry) => tests.every((test) => test(entry));
}
