/** What the viewer shows. The browser code shares this file, so nothing here needs Node. */
import type { Side } from "../capture/events.ts";
import type { Standing } from "../report/words.ts";
import type { Finding } from "../results/findings.ts";
import type { Result } from "../results/result.ts";

export const FAILED_STATUSES = ["error", "tool error", "no answer"] as const;
export const STATUSES = [...FAILED_STATUSES, "cancelled", "open", "unknown", "ok"] as const;
export type Status = (typeof STATUSES)[number];

export const hasFailed = ({ status }: { status: Status }) =>
  FAILED_STATUSES.some((failed) => failed === status);

/** A JSON-RPC message, or other text that passed, such as a line on standard error. */
export interface MessageLine<Text = string> {
  from: Side;
  at: number;
  label: string;
  text: Text;
}

/** One direction of an exchange. On stdio there is no head. */
export interface HeadAndBody<Text = string> {
  head?: Text;
  /** Absent when the capture lacks it. */
  body?: Text;
}

export interface PinnedResult {
  check: string;
  verdict: Result["verdict"];
  message: string;
}

/** One exchange: a row of the timeline. */
export interface TimelineEntry<Text = string> {
  /** Stays the same while a live exchange grows. */
  key: number;
  /** The number that `settle --exchange` takes. A step of a login has none. */
  number?: number;
  session: number;
  kind: "request" | "notification" | "response" | "stream" | "login" | "other";
  /** The JSON-RPC method, the step of a login, or else the HTTP method. */
  method: string;
  /** The name or URI that it is about. */
  subject?: string;
  /** The start of its arguments. */
  preview?: string;
  at: number;
  /** How long it took. Absent while it lasts, and where nothing answers it. */
  ms?: number;
  status: Status;
  /** What it got, in a few words. */
  outcome: string;
  /** The peer's own words about the failure. */
  error?: string;
  breaches?: PinnedResult[];
  lines: MessageLine<Text>[];
  sent: HeadAndBody<Text>;
  received: HeadAndBody<Text>;
}

export interface SessionSummary {
  id: number;
  client?: string;
  server?: string;
  revision?: string;
  transport: string;
  /** The shell words that point `settle` or `replay` at its server. */
  against: string;
}

export type BrokenRule = Pick<Result, "check" | "verdict" | "message" | "fix" | "clause"> & {
  headline: string;
  party: string;
  link?: string;
  /** What is known of it, if it comes with the server's SDK. */
  sdk?: string;
};

export interface Overview {
  /** The capture's path, and the same as one word of a shell command. */
  file: string;
  fileWord: string;
  startedAt: string;
  /** The source has no times, so none are shown. */
  untimed: boolean;
  messages: number;
  verdict: { tone: Standing; text: string };
  notes: string[];
  sessions: SessionSummary[];
  rules: BrokenRule[];
  findings: Finding[];
}

/** A part of a page's data, or what is new in a live recording. Each text is stored once. */
export interface Update {
  overview?: Overview;
  texts: string[];
  entries: TimelineEntry<number>[];
  /** The recording has ended. */
  last?: boolean;
}

function mapTexts<From, To>(
  entry: TimelineEntry<From>,
  map: (text: From) => To,
): TimelineEntry<To> {
  const optional = (text: From | undefined) => (text === undefined ? undefined : map(text));
  const bytes = ({ head, body }: HeadAndBody<From>) => ({
    head: optional(head),
    body: optional(body),
  });
  return {
    ...entry,
    lines: entry.lines.map((line) => ({ ...line, text: map(line.text) })),
    sent: bytes(entry.sent),
    received: bytes(entry.received),
  };
}

export function pack(entries: readonly TimelineEntry[]): Update {
  const places = new Map<string, number>();
  const place = (text: string) => places.get(text) ?? places.set(text, places.size).size - 1;
  const packed = entries.map((entry) => mapTexts(entry, place));
  return { texts: [...places.keys()], entries: packed };
}

export function unpack({ texts, entries }: Update): TimelineEntry[] {
  return entries.map((entry) => mapTexts(entry, (place) => texts[place] ?? ""));
}

export const toolOf = (entry: TimelineEntry) =>
  entry.method === "tools/call" ? entry.subject : undefined;

export const nameOf = ({ method, subject }: TimelineEntry) =>
  subject ? `${method} ${subject}` : method;

/** The sign that it gets: that of its failure, or of the gravest rule that it breaks. */
export function standingOfEntry({ status, breaches = [] }: TimelineEntry): Standing {
  if (hasFailed({ status })) return "fail";
  const gravest = (["fail", "warn", "advisory"] as const).find((verdict) =>
    breaches.some((breach) => breach.verdict === verdict),
  );
  return gravest ?? (status === "ok" ? "pass" : status === "cancelled" ? "skip" : "inconclusive");
}

/** One direction as it passed: the head, an empty line, and the body. */
export const wireText = ({ head, body = "" }: HeadAndBody) =>
  head === undefined ? body : `${head}\n\n${body}`;
