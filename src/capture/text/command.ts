/** A pasted `curl` command line, which shows the request body that `curl -v` leaves out. */
import type { Header } from "../../wire/headers.ts";

export interface CurlCommand {
  method: string;
  url: string;
  headers: Header[];
  /** Undefined when it came from a file or a variable. */
  body: string | undefined;
}

/** `curl` at the start of a line, or after a shell's prompt. */
const COMMAND = /^(?:[^\n'"{<*>][^\n'"]{0,100}?[$%#>❯] +|[$%#❯+] +|\s*)(curl(?:\.exe)? .*)$/;
const WORD = /(?:'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|[^\s'"\\])+/g;
const PART = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^'"\\]+)/g;
const DATA = ["-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--json"];
const MOST_LINES = 200;
/** No shell passes on a longer command line. */
const LONGEST = 1 << 20;

/** The command that starts in this line, if one does, and how many lines it takes. */
export function commandAt(lines: string[], index: number): [CurlCommand, number] | undefined {
  let text = COMMAND.exec(lines[index] ?? "")?.[1];
  for (
    let taken = 1;
    text !== undefined && text.length <= LONGEST && taken <= MOST_LINES;
    taken++
  ) {
    const unquoted = text.replace(/'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]/g, "");
    if (!/['"]|[\\`^]\s*$/.test(unquoted)) {
      const command = parse(text.replace(/[\\`^] *\n/g, " ").match(WORD) ?? []);
      return command && [command, taken];
    }
    text += `\n${lines[index + taken] ?? ""}`;
  }
  return undefined;
}

function unquote(word: string): string {
  return word.replace(
    PART,
    (_, single?: string, double?: string, escaped?: string, bare?: string) => {
      return single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare ?? "";
    },
  );
}

function parse(written: string[]): CurlCommand | undefined {
  const end = written.findIndex((word) => /^(\||&&|;)/.test(word));
  // A short option may have its value attached, or come last in a cluster such as -svd.
  const words = written.slice(1, end === -1 ? undefined : end).flatMap((word) => {
    const [, letter, value] = /^-[svikNLf]*([dHX])(.*)$/s.exec(word) ?? [];
    return letter ? [`-${letter}`, ...(value ? [value] : [])] : [word];
  });
  const valuesOf = (...flags: string[]) =>
    words.filter((_, at) => flags.includes(words[at - 1] ?? ""));
  const url = words
    .map(unquote)
    .find((word) => /^(https?:\/\/|localhost\b|127\.|\$\{?\w*URL)/.test(word));
  if (url === undefined) return undefined;
  const data = valuesOf(...DATA);
  const unseen = data.some(
    (word) => /\$/.test(word.replace(/'[^']*'|\\\$/g, "")) || unquote(word).startsWith("@"),
  );
  const headers = valuesOf("-H", "--header").flatMap((word): Header[] => {
    const [, name, value] = /^([^:]+):\s*(.+)$/s.exec(unquote(word)) ?? [];
    return name && value ? [[name, value]] : [];
  });
  return {
    method: valuesOf("-X", "--request").map(unquote)[0] ?? (data.length > 0 ? "POST" : "GET"),
    url: url.includes("://") ? url : `http://${url.startsWith("$") ? "unknown.invalid/" : url}`,
    headers,
    body: unseen ? undefined : data.map(unquote).join("&"),
  };
}
