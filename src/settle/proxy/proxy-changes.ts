/** What a proxy changed that matters to MCP, from the same turn as seen on its two sides. */
import { isDeepStrictEqual } from "node:util";
import type { Result } from "../../results/result.ts";
import { headerValues, mediaType, type Header } from "../../wire/headers.ts";
import { brief, parseJson } from "../../wire/json.ts";
import { exchangesOf } from "../ruling/evidence.ts";
import type { ReproCase } from "../ruling/ruling.ts";
import type { Turn } from "../read/turns.ts";

export interface ProxyChange {
  /** What the proxy does, to follow "the proxy". */
  description: string;
  header?: string;
  /** The turn whose answer arrived without that header. */
  lostIn?: Turn;
}

/** A session that never got a header cannot show what it would do with one, so its lack is the case. */
export function lostHeaderCase(
  changes: ProxyChange[],
  turns: Turn[],
  result: Result,
): ReproCase | undefined {
  const { header, lostIn } = changes.find((change) => change.lostIn) ?? {};
  if (!header || !lostIn) return undefined;
  const trial = exchangesOf(turns.slice(0, turns.indexOf(lostIn) + 1));
  const assertion = `.headers[${JSON.stringify(header.toLowerCase())}] != null`;
  return { trial, expected: { header }, assertion, tries: 1, result };
}

const MATTERS = /^(mcp-.*|accept|content-type|authorization|www-authenticate|last-event-id)$/i;
/** Each file numbers its secrets by itself, and each session has its own id. */
const OPAQUE = /^authorization$/i;

function headerChanges(
  sent: Header[],
  arrived: Header[],
  of: string,
  opaque: RegExp,
): ProxyChange[] {
  const names = new Map(
    sent.filter(([name]) => MATTERS.test(name)).map(([name]) => [name.toLowerCase(), name]),
  );
  return [...names.values()].flatMap((name) => {
    const [before = [], after = []] = [sent, arrived].map((headers) => headerValues(headers, name));
    const change = (verb: string, rest = "") => [
      { description: `${verb} the ${name} header of ${of}${rest}`, header: name },
    ];
    if (after.length === 0) return change("drops");
    if (after.length > before.length) return change("repeats");
    const same = /^content-type$/i.test(name)
      ? mediaType(sent) === mediaType(arrived)
      : before.join().replace(/\s/g, "") === after.join().replace(/\s/g, "");
    return same || opaque.test(name)
      ? []
      : change("changes", ` from ${brief(before.join(", "))} to ${brief(after.join(", "))}`);
  });
}

function sameJson(a = "", b = ""): boolean {
  return a === b || isDeepStrictEqual(parseJson(a), parseJson(b));
}

export function requestChanges(front: Turn, behind: Turn): ProxyChange[] {
  const changes = headerChanges(front.step.headers, behind.step.headers, "requests", OPAQUE);
  if (sameJson(front.step.body, behind.step.body)) return changes;
  return [
    ...changes,
    { description: `changes the body of a request to ${brief(behind.step.body ?? "")}` },
  ];
}

/** Of two sessions, whose ids differ, unless `sameSession` says otherwise. */
export function answerChanges(front: Turn, behind: Turn, sameSession = false): ProxyChange[] {
  if (!behind.head) return [];
  if (front.head?.status !== behind.head.status) {
    return [
      {
        description: `turns the server's HTTP ${behind.head.status} into ${front.head ? `HTTP ${front.head.status}` : "no answer"}`,
      },
    ];
  }
  const opaque = sameSession ? OPAQUE : /^(mcp-session-id|www-authenticate)$/i;
  const { headers } = front.head;
  const changes = headerChanges(behind.head.headers, headers, "answers", opaque).map((change) =>
    headerValues(headers, change.header ?? "").length === 0 ? { ...change, lostIn: front } : change,
  );
  const [got, given] = [front, behind].map(({ responses }) => responses[0]?.text);
  if (front.ending === "unknown" || given === undefined || sameJson(got, given)) return changes;
  return [
    ...changes,
    { description: `${got === undefined ? "withholds" : "changes"} the server's response` },
  ];
}

/** What HTTP lets a gateway answer by itself. */
export const OWN_ANSWERS = new Map<number | undefined, "warn" | "advisory">([
  ...[401, 403, 502, 503, 504].map((status) => [status, "warn"] as const),
  [429, "advisory"],
]);
