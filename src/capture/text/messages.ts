/** Finds HTTP messages in pasted text, among prose, prompts and curl's own remarks. */
import { stripVTControlCharacters } from "node:util";
import type { Header } from "../../wire/headers.ts";
import { commandAt, type CurlCommand } from "./command.ts";

interface Parts {
  headers: Header[];
  /** All that follows the headers, up to the next message. */
  lines: string[];
  /** It stood behind curl's `>` or `<`. */
  verbose: boolean;
  /** Dots stand where some of its headers were. */
  trimmed?: boolean;
}
export interface PastedRequest extends Parts {
  kind: "request";
  method: string;
  target: string;
  version: string | undefined;
  /** curl set up TLS before sending it. */
  secure: boolean;
}
export interface PastedResponse extends Parts {
  kind: "response";
  status: number;
  statusText: string;
}
export type Pasted = PastedRequest | PastedResponse | ({ kind: "command" } & CurlCommand);

const METHOD = "GET|POST|PUT|PATCH|DELETE|OPTIONS|HEAD|CONNECT";
const REQUEST_LINE = new RegExp(`^(${METHOD}) +(\\S+)(?: +HTTP/([\\d.]+))? *$`);
const STATUS_LINE = /^HTTP\/[\d.]+ +(\d{3})(?: +(.*))?$/;
const HEADER_LINE = /^([!#$%&'*+.^_`|~\w-]+):[ \t]*(.*)$/;

/** A row of curl's progress meter, which lands in the middle of other lines. */
const METER =
  /\r? {0,2}(?:\d{1,3} +[\d.]+[kMG]? +){3}(?:[\d.]+[kMG]? +){2}(?:[-\d]+:[-\d]+:[-\d]+ +){3} *[\d.]+[kMG]?/g;
const REMARK = /^(\* |\*$|[{}] \[\d+ bytes data\]|Note: |curl: \(\d+\)| *% Total | *Dload +Upload)/;
/** What curl writes straight after a body that has no final newline. */
const GLUED_REMARK =
  /\* (Connection #\d+ to host .* left intact|(Closing|shutting down) connection.*)$/;
/** A start line straight after such a body. */
const GLUED_START = new RegExp(
  `(?<=[}\\]])(?=HTTP/1\\.[01] \\d{3}[ \\w]*$|(?:${METHOD}) /\\S* HTTP/1\\.[01]$|[\\w@:~/.-]*\\$ curl )`,
);
/** The clock of `curl --trace-time`. */
const CLOCK = /^\d\d:\d\d:\d\d\.\d{6} (?=[*<>{}])/;

function linesOf(text: string): string[] {
  return stripVTControlCharacters(text)
    .split("\n")
    .map((line) => (/:[-\d]{2}:[-\d]{2} /.test(line) ? line.replace(METER, "") : line))
    .flatMap((line) => line.replace(/(?<!\r)\r+$/, "").split(/\r+/))
    .flatMap((line) => line.replace(CLOCK, "").split(GLUED_START));
}

export function findMessages(text: string): Pasted[] {
  const lines = linesOf(text);
  const found: Pasted[] = [];
  let open: PastedRequest | PastedResponse | undefined;
  let inHeaders = false;
  let indent = "";
  let secure = false;
  for (let index = 0; index < lines.length; index++) {
    const whole = lines[index] ?? "";
    const command = whole.includes("curl") ? commandAt(lines, index) : undefined;
    if (command) {
      found.push({ kind: "command", ...command[0] });
      index += command[1] - 1;
      open = undefined;
      continue;
    }
    const [, margin = "", mark, bare = ""] = /^(\s*)([<>](?: |$))?(.*)$/s.exec(whole) ?? [];
    const started = startOf(bare, mark !== undefined, secure);
    const line = whole.startsWith(indent) ? whole.slice(indent.length) : whole;
    if (started) {
      found.push((open = started));
      inHeaders = true;
      indent = margin;
    } else if (REMARK.test(whole.trimStart())) {
      if (/^\* +(Trying|SSL connection using)/.test(whole.trimStart()))
        secure = whole.includes("SSL");
    } else if (/^\s*(```|~~~|###)/.test(whole)) {
      // A ticket may give the headers and the body a code block each.
      if (open?.lines.some((text) => text.trim() !== "")) open = undefined;
      inHeaders = false;
    } else if (open) {
      const [, name, value = ""] = (inHeaders && HEADER_LINE.exec(bare)) || [];
      if (name !== undefined && !isEventField(name)) open.headers.push([name, value.trimEnd()]);
      else if (inHeaders && /^(\.{3}|…)$/.test(bare.trim())) open.trimmed = true;
      else if (inHeaders && bare.trim() === "") inHeaders = false;
      else {
        inHeaders = false;
        open.lines.push(mark && open.verbose ? bare : line.replace(GLUED_REMARK, ""));
      }
    }
  }
  return found;
}

/** Some pastes lose the blank line between the headers and a stream. */
const isEventField = (name: string) => name === "event" || name === "data";

function startOf(line: string, verbose: boolean, secure: boolean) {
  const parts: Parts = { headers: [], lines: [], verbose };
  const [, method, target = "", version] = REQUEST_LINE.exec(line) ?? [];
  if (method && (version || /^(\/|https?:\/\/)/.test(target))) {
    return { kind: "request", method, target, version, secure, ...parts } as const;
  }
  const [, status, statusText = ""] = STATUS_LINE.exec(line.trimEnd()) ?? [];
  return status
    ? ({ kind: "response", status: Number(status), statusText, ...parts } as const)
    : undefined;
}
