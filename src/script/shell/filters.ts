/** Shell filters that pick a value out of an answer, with no tool beyond POSIX. */
import type { Issued } from "../step.ts";
import { commandLines, word } from "./words.ts";

/** How long to wait for a value on an answer that is still arriving, in tenths of a second. */
const VALUE_TENTHS = 100;

/** Leaves only the members of each line's outermost object. */
const OUTERMOST = `sed -e 's/^[^{]*{//' -e :a -e 's/{[^{}]*}//g' -e ta`;

const nth = (index: number) => `sed -n ${index + 1}p`;

/** `earlier` counts the server's requests that stand in the same output, ahead of this answer. */
export function filterFor({ kind, take, value }: Issued, earlier = 0): string[] {
  const index = Number(/\[(\d+)\]/.exec(take)?.[1] ?? 0);
  const member = (name: string) => {
    const text = /["\\]/.test(String(value)) ? String.raw`([^"\\]|\\.)*` : '[^"]*';
    const json = typeof value === "string" ? `"(${text})"` : "([-+.0-9eE]+)";
    return String.raw`sed -nE 's/.*"${name}": *${json}.*/\1/p'`;
  };
  switch (kind) {
    case "session":
      return [`grep -i '^mcp-session-id:'`, `sed 's/[^:]*: *//;q'`, `tr -d '\\r'`];
    case "event":
      return [`sed -n 's/^id: *//p'`, nth(index), `tr -d '\\r'`];
    case "endpoint":
      return [`sed -n 's/^data: *//p'`, nth(0), `tr -d '\\r'`];
    case "id":
      return [OUTERMOST, `grep '"method"'`, member("id"), nth(earlier + index)];
    default:
      return [member(take.slice(take.lastIndexOf(".") + 1)), "tail -n 1"];
  }
}

/** The words that pipe a command's output through filters. */
export function pipedThrough(filters: readonly string[]): string[] {
  const piped = filters.map((filter) => `| ${filter}`);
  return piped.join(" ").length <= 72 ? [piped.join(" ")] : piped;
}

/** Keeps the line of one response, out of a stream that holds many. */
export function ofResponse({ responseId }: Issued): string[] {
  if (responseId === undefined) return [];
  const id = responseId.replace(/[.[\\()*+?{|^$]/g, "\\$&");
  return [`grep -E ${word(`"id": *${id} *[,}]`)}`];
}

export function assigned(variable: string, words: readonly string[]): string[] {
  const last = words.length - 1;
  return words.map(
    (text, at) => `${at === 0 ? `${variable}=$(` : ""}${text}${at === last ? ")" : ""}`,
  );
}

/** Sets a variable from a file. With `growing`, it waits until the value is there. */
export function takeFrom(file: string, variable: string, filters: string[], growing = false) {
  const lines = commandLines(assigned(variable, [`cat ${file}`, ...pipedThrough(filters)]));
  if (!growing) return lines;
  return [
    `n=0; while [ $((n += 1)) -le ${VALUE_TENTHS} ]; do`,
    ...lines.map((line) => `  ${line}`),
    `  [ -n "$${variable}" ] && break; sleep 0.1`,
    "done",
  ];
}
