/** Turns a place in a message into evidence: the path, the bytes there, and a test for the mend. */
import type { MessageEvent } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import { at, brief, formatPath, type JsonPath } from "../../wire/json.ts";
import { isResponse } from "../../wire/jsonrpc.ts";

const LONGEST_MARK = 200;

/**
 * The value at `path`, which starts at the top of the message, has to change. For a value that
 * differs from run to run, `flaw` is a jq test of what is wrong with it.
 */
export function pointAt(
  event: MessageEvent,
  path: JsonPath,
  flaw?: string,
): Omit<Breach, "message"> {
  const mark = markFor(event, path);
  return {
    path: formatPath(path),
    marks: mark === undefined ? [] : [mark],
    assertion: event.from === "server" ? assertionFor(event, path, flaw) : undefined,
  };
}

/** "is 7, but must be a string", to follow a path. */
export function mismatch({ found, expected }: { found: unknown; expected: string }): string {
  return `is ${found === undefined ? "missing" : brief(found, 60)}, but must be ${expected}`;
}

/** "the tools/list result", to follow "In". */
export function nameOf({ message, answers }: MessageEvent): string {
  if (!isResponse(message)) return `the ${message.method} ${message.kind}`;
  return `the ${answers?.method ?? "unrequested"} ${message.kind}`;
}

function markFor({ message, text }: MessageEvent, path: JsonPath): string | undefined {
  const found = at(message.value, ...path);
  if (found === undefined) return undefined;
  const written = JSON.stringify(found);
  const name = path.at(-1);
  const key = typeof name === "string" ? JSON.stringify(name) : "";
  const whole = written.length > LONGEST_MARK ? [] : [`${key}:${written}`, `${key}: ${written}`];
  return [...whole, key || written].find(
    (mark) => mark.length <= LONGEST_MARK && text.includes(mark),
  );
}

function assertionFor({ message }: MessageEvent, path: JsonPath, flaw?: string): string {
  const still = flaw
    ? `(try (${formatPath(path)} | ${flaw}) catch false)`
    : stillThere(at(message.value, ...path), path);
  if (isResponse(message)) return `.response | . != null and (${still} | not)`;
  return `.messages | any(.method == ${JSON.stringify(message.method)} and ${still}) | not`;
}

/** A jq condition on a message: the place is as it was. */
function stillThere(found: unknown, path: JsonPath): string {
  const place = formatPath(path);
  if (found === null) {
    const present = `${formatPath(path.slice(0, -1))} | has(${JSON.stringify(path.at(-1))})`;
    return `(try (${place} == null and (${present})) catch false)`;
  }
  const written = JSON.stringify(found) ?? "null";
  if (written.length <= LONGEST_MARK) return `(try (${place} == ${written}) catch false)`;
  const size = typeof found === "string" ? [...found].length : Object.keys(found as object).length;
  return `(try (${place} | length == ${size}) catch false)`;
}
