/** What a client sends, in a form that can be sent again to another server. */
import { META } from "../spec/names.ts";
import { header, type Header } from "../wire/headers.ts";
import { stringAt } from "../wire/json.ts";
import { messagesIn, type Message, type Request } from "../wire/jsonrpc.ts";

/** One HTTP request, or one line on stdio. Its URL, header values and body may hold slots. */
export interface Step {
  /** By which the slots of later steps refer to its answer. */
  name?: string;
  /** The HTTP method. A line on stdio counts as a POST. */
  verb: string;
  /** Absolute, or relative to the target's URL, which is the default. */
  url?: string;
  headers: Header[];
  body?: string;
  /** The recording lacks its body, so it cannot be played. */
  bodyUnknown?: boolean;
  /** The user's credentials are added only where a slot asks for them. */
  anonymous?: boolean;
  /** The wait before it, from the last thing that happened. */
  pauseMs: number;
  /** It leaves before the step ahead of it has its answer. */
  early: boolean;
  /** Its answer may be slow or endless, so later steps wait only briefly for it. */
  open?: boolean;
  /** The wait for its answer, in place of the usual one. */
  timeoutMs?: number;
  /** We hang up after this many events. */
  closeAfter?: number;
  /** The server's standard input is closed after it. */
  endsInput?: boolean;
  /** It failed when it was recorded. */
  failed?: boolean;
  /** What its answer handed out when it was recorded. Later steps get the new values instead. */
  issued?: Issued[];
  line?: Framing;
}

/** A value that a server makes up, and that the client must hand back. */
export interface Issued {
  kind: "session" | "event" | "endpoint" | "cursor" | "taskId" | "requestState" | "id";
  /** Where it is in the answer, as a slot names it. */
  take: string;
  value: string | number;
  /** The id of the response that held it. An HTTP+SSE stream holds those of many requests. */
  responseId?: string;
}

export interface Framing {
  ending: string;
  /** The offsets, in bytes, at which a new write begins within the line. */
  cuts: number[];
  /** It shares a write with the line before. */
  joined: boolean;
}

export const ONE_WRITE: Framing = { ending: "\n", cuts: [], joined: false };

/** Whether a request had a body that the recording lacks, or holds only as bytes. */
export function lacksBody(verb: string, headers: Header[], body: string | undefined): boolean {
  const hadOne =
    ["POST", "PUT", "PATCH"].includes(verb) && header(headers, "content-length") !== "0";
  return hadOne && body === undefined;
}

/** The writes that carry a step on stdio. */
export function writesOf({ body = "", line = ONE_WRITE }: Pick<Step, "body" | "line">): Buffer[] {
  const bytes = Buffer.from(body + line.ending);
  return [0, ...line.cuts].map((from, at) => bytes.subarray(from, line.cuts[at]));
}

/** The wait for an answer that may well not come, and that the session can do without. */
export const BRIEF_WAIT_MS = 250;

export const DISCOVER = "server/discover";
export const INITIALIZE = "initialize";
export const INITIALIZED = "notifications/initialized";

const parsed = new WeakMap<Step, Message[]>();

export function messagesOf(step: Step): Message[] {
  const messages = parsed.get(step) ?? (step.body === undefined ? [] : messagesIn(step.body));
  parsed.set(step, messages);
  return messages;
}

export function requestsOf(step: Step): Request[] {
  return messagesOf(step).filter((message) => message.kind === "request");
}

/** The message that a step is about: of a batch, the first request. */
export function subjectOf(step: Step): Message | undefined {
  const messages = messagesOf(step);
  return messages.find(({ kind }) => kind === "request") ?? messages[0];
}

/** The method that a step means, even when its body is not JSON. */
export function methodOf(step: Step): string | undefined {
  const subject = subjectOf(step);
  if (subject) return "method" in subject ? subject.method : undefined;
  return /method["']?\s*:\s*["']([\w/.-]+)["']/.exec(step.body ?? "")?.[1];
}

/** The revision that a request of the modern era names in its body. */
export function versionInBody(step: Step): string | undefined {
  return stringAt(subjectOf(step)?.value, "params", "_meta", META.version);
}

/** A step's name in a sentence. */
export function nameOf(step: Step): string {
  if (step.verb !== "POST") return `the ${step.verb} request`;
  const method = methodOf(step);
  if (method === undefined) {
    if (step.bodyUnknown) return "a POST whose body the file lacks";
    if (subjectOf(step)) return "the client's response";
    return step.body?.trim()
      ? "the text that is no message"
      : `the empty ${step.line ? "line" : "POST"}`;
  }
  const tool = method === "tools/call" && stringAt(subjectOf(step)?.value, "params", "name");
  return tool ? `${method} of ${tool}` : method;
}
