/** Which exchanges to show, in the page and in the terminal alike. */
import { hasFailed, toolOf, type Entry, type Status } from "./model.ts";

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

function holds(entry: Entry, word: RegExp): boolean {
  const { method, outcome, error, sent, received, lines, breaches = [] } = entry;
  const texts = [method, outcome, error, sent.head, sent.body, received.head, received.body];
  return (
    texts.some((text) => text !== undefined && word.test(text)) ||
    lines.some(({ text }) => text !== sent.body && text !== received.body && word.test(text)) ||
    breaches.some(({ check }) => word.test(check))
  );
}

export function matcher(filter: Filter): (entry: Entry) => boolean {
  const { search = "", method, tool, status, verdict, check, session, numbers } = filter;
  const words = search
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"));
  const tests = [
    method !== undefined && ((entry: Entry) => entry.method === method),
    tool !== undefined && ((entry: Entry) => toolOf(entry) === tool),
    status && (status === "failed" ? hasFailed : (entry: Entry) => entry.status === status),
    verdict && ((entry: Entry) => entry.breaches?.some((breach) => breach.verdict === verdict)),
    check && ((entry: Entry) => entry.breaches?.some((breach) => breach.check === check)),
    session !== undefined && ((entry: Entry) => entry.session === session),
    numbers && ((entry: Entry) => numbers.includes(entry.number ?? 0)),
    ...words.map((word) => (entry: Entry) => holds(entry, word)),
  ].filter((test) => typeof test === "function");
  return (entry) => tests.every((test) => test(entry));
}
