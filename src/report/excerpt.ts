/** An exchange as text, with the deciding bytes marked. */
import type { Exchange } from "../capture/exchange.ts";
import type { Evidence } from "../results/result.ts";
import type { Header } from "../wire/headers.ts";
import { messagesIn } from "../wire/jsonrpc.ts";
import { readSse } from "../wire/sse.ts";
import { printable } from "../printable.ts";

export interface Span {
  text: string;
  marked: boolean;
}

export interface ExcerptLine {
  part: "start" | "header" | "body" | "remark";
  /** Already printable. */
  spans: Span[];
}

export interface Excerpt {
  sent: ExcerptLine[];
  received: ExcerptLine[];
}

export const isMarked = (line: ExcerptLine) => line.spans.some((span) => span.marked);
export const textOf = (line: ExcerptLine) => line.spans.map((span) => span.text).join("");

type Raw = [part: ExcerptLine["part"], text: string];

const ENDINGS: Record<string, string> = {
  "server-closed": "the connection was cut",
  unsent: "no connection was made",
};

const headerLines = (headers: Header[]) => headers.map(([n, v]): Raw => ["header", `${n}: ${v}`]);

function bodyLines(body = ""): Raw[] {
  const text = body.replace(/[\r\n]{1,4}$/, "");
  return text === "" ? [] : text.split(/\r?\n/).map((line) => ["body", line]);
}

function rawSides(exchange: Exchange): [Raw[], Raw[]] {
  const remarks: Raw[] = [];
  if (exchange.omitted) remarks.push(["remark", `${exchange.omitted} more characters`]);
  if (exchange.transport === "stdio") {
    const { writes, lines, exit } = exchange;
    if (exit !== undefined) remarks.push(["remark", `the process ended: ${exit}`]);
    const sent = writes.flatMap(bodyLines);
    if (writes.length > 1) sent.push(["remark", `in ${writes.length} writes`]);
    return [sent, [...lines.map((line): Raw => ["body", line]), ...remarks]];
  }
  const { request, response, ending = "" } = exchange;
  const sent: Raw[] = [
    ["start", `${request.method} ${request.url}`],
    ...headerLines(request.headers),
    ...bodyLines(request.body),
  ];
  if (ENDINGS[ending]) remarks.push(["remark", ENDINGS[ending]]);
  if (!response) return [sent, remarks];
  const head: Raw[] = [["start", `HTTP ${response.status}`], ...headerLines(response.headers)];
  return [sent, [...head, ...bodyLines(response.body), ...remarks]];
}

/** Marks the first place of each mark. A status marks only the status line. */
function marked(raw: Raw[], marks: readonly string[]): ExcerptLine[] {
  const ranges = new Map<number, [number, number][]>();
  for (const mark of marks.flatMap((text) => text.split(/\r?\n/)).filter(Boolean)) {
    const pattern = /^\d+$/.test(mark) && new RegExp(`(?<![\\w.:-])${mark}(?![\\w.-])`);
    const find = (text: string) => (pattern ? text.search(pattern) : text.indexOf(mark));
    const index = raw.findIndex(([part, text]) => part !== "remark" && find(text) !== -1);
    if (index === -1) continue;
    const from = find(raw[index]?.[1] ?? "");
    ranges.set(index, [...(ranges.get(index) ?? []), [from, from + mark.length]]);
  }
  return raw.map(([part, text], index) => {
    const spans: Span[] = [];
    let done = 0;
    const add = (to: number, marked: boolean) => {
      if (to > done) spans.push({ text: printable(text.slice(done, to)), marked });
      done = Math.max(done, to);
    };
    for (const [from, to] of ranges.get(index)?.sort(([a], [b]) => a - b) ?? []) {
      add(from, false);
      add(to, true);
    }
    add(text.length, false);
    return { part, spans };
  });
}

export function excerptOf(exchange: Exchange, marks: readonly string[] = []): Excerpt {
  const [sent, received] = rawSides(exchange);
  if (received.length === 0) received.push(["remark", "nothing"]);
  return { sent: marked(sent, marks), received: marked(received, marks) };
}

/** Shortens a line to about `limit` characters, keeping what is marked in view. */
export function clipped(line: ExcerptLine, limit: number): ExcerptLine {
  const length = textOf(line).length;
  if (length <= limit) return line;
  const marks = line.spans.filter((span) => span.marked).length;
  const share = Math.floor(limit / (marks === 0 ? 1 : marks + 1));
  const spans = line.spans.map(({ text, marked }, index): Span => {
    if (text.length <= share) return { text, marked };
    if (marked || marks === 0) return { text: `${text.slice(0, share - 1)}…`, marked };
    const half = Math.floor(share / 2);
    const head = index === 0 ? "" : text.slice(0, half);
    const tail = index === line.spans.length - 1 ? "" : text.slice(-half);
    return { text: `${head}…${tail}`, marked };
  });
  return { ...line, spans };
}

const plain = (part: ExcerptLine["part"], text: string): ExcerptLine => ({
  part,
  spans: [{ text: printable(text), marked: false }],
});

const BODY_LINES = 2;
const STEPS_BEFORE = 2;
const HEADERS_SHOWN = 6;
const HANDSHAKE = /(^| )(initialize|notifications\/initialized|server\/discover|start)$/;
const ROUTINE_HEADER = /^(connection|content-length|date|host|keep-alive|transfer-encoding):/i;

/** The start line, whatever is marked or wanted, and the first of the body. */
function essentials(
  lines: readonly ExcerptLine[],
  wanted: readonly ExcerptLine[] = [],
): ExcerptLine[] {
  const markedBody = lines.some((line) => line.part === "body" && isMarked(line));
  const content = lines.filter((line) => line.part === "body");
  const telling = content.filter(
    (line) => !/^(?:$|event: message$|id: |data: ?$)/.test(textOf(line)),
  );
  const body = markedBody ? [] : telling.slice(0, BODY_LINES);
  const shown = new Set([...wanted, ...body]);
  const kept = lines.filter(
    (line) => line.part === "start" || line.part === "remark" || isMarked(line) || shown.has(line),
  );
  const more = markedBody ? 0 : telling.length - body.length;
  return more === 0 ? kept : [...kept, plain("remark", `${more} more lines`)];
}

const headersIn = (lines: readonly ExcerptLine[]) =>
  lines.filter((line) => line.part === "header" && !ROUTINE_HEADER.test(textOf(line)));
const headerName = (line: ExcerptLine) => textOf(line).split(":", 1).join().toLowerCase();

/** The request, with the headers in which it differs from its control. */
function sentLines(sent: ExcerptLine[], control: Exchange | undefined): ExcerptLine[] {
  if (!control || sent.some(isMarked)) return essentials(sent);
  const [ours, theirs] = [headersIn(sent), headersIn(excerptOf(control).sent)];
  const changed = ours.filter((line) => !theirs.some((other) => textOf(other) === textOf(line)));
  const lacking = theirs.filter(
    (line) => !ours.some((own) => headerName(own) === headerName(line)),
  );
  return [
    ...essentials(sent, changed.slice(0, HEADERS_SHOWN)),
    ...lacking.map((line) => plain("remark", `no ${headerName(line)} header`)),
  ];
}

/** The steps that lead up to the last. A handshake is left out, unless it holds the deciding bytes. */
function linesBefore(steps: readonly Exchange[], marks: readonly string[]): ExcerptLine[] {
  const lines = steps.map((step) => {
    const { sent, received } = captionsOf(step);
    const excerpt = excerptOf(step, marks);
    const marked = [...excerpt.sent, ...excerpt.received].filter(isMarked);
    if (HANDSHAKE.test(sent) && marked.length === 0) return [];
    return [plain("start", received ? `${sent} → ${received}` : sent), ...marked];
  });
  return lines
    .filter(({ length }) => length > 0)
    .slice(-STEPS_BEFORE)
    .flat();
}

/** The few lines of the evidence that decide the result. */
export function decidingLines(evidence: Evidence): Excerpt & { before: ExcerptLine[] } {
  const { trial = [], control, marks = [] } = evidence;
  const last = trial.at(-1);
  if (!last) return { before: [], sent: [], received: [] };
  const { sent, received } = excerptOf(last, marks);
  const found = [...sent, ...received].flatMap(({ spans }) => spans.filter(({ marked }) => marked));
  const unfound = marks.filter((mark) => !found.some(({ text }) => text === mark));
  // With nothing marked, the fault may be a header that the answer lacks.
  const unmarked = found.length === 0 && !control;
  return {
    before: linesBefore(trial.slice(0, -1), unfound),
    sent: sentLines(sent, control?.at(-1)),
    received: essentials(received, unmarked ? headersIn(received).slice(0, HEADERS_SHOWN) : []),
  };
}

function namesIn(payloads: string[]): string {
  const names = payloads.flatMap(messagesIn).map((message) => {
    if ("method" in message) return message.method;
    return message.kind === "result" ? "result" : `error ${message.code ?? ""}`.trim();
  });
  return printable([...new Set(names)].slice(0, 3).join(", ")).slice(0, 80);
}

/** A few words for each direction, as on the arrows of a sequence diagram. */
export function captionsOf(exchange: Exchange): { sent: string; received: string } {
  if (exchange.transport === "stdio") {
    const { writes, lines, exit } = exchange;
    const other = lines.length > 0 ? "text" : exit === undefined ? "" : printable(`exit, ${exit}`);
    const sent = namesIn(writes.join("").split("\n")) || (writes.length > 0 ? "text" : "start");
    return { sent, received: namesIn(lines) || other };
  }
  const { request, response } = exchange;
  const body = response?.body ?? "";
  const events = readSse(body).flatMap((item) => (item.kind === "event" ? item.data : []));
  return {
    sent: `${printable(request.method)} ${namesIn([request.body ?? ""])}`.trim(),
    received: response ? `${response.status} ${namesIn([body, ...events])}`.trim() : "",
  };
}
