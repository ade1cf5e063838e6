/** All that is known of one exchange, and the row that is made of it. */
import type { EventOf, LoginStepReading, SessionState } from "../capture/events.ts";
import type { Exchange } from "../capture/exchange.ts";
import type { FrameOf } from "../capture/frames.ts";
import { errorTextOf, isToolError } from "../wire/error-text.ts";
import type { Header } from "../wire/headers.ts";
import { at, brief, stringAt } from "../wire/json.ts";
import { isResponse, type Message, type Response } from "../wire/jsonrpc.ts";
import type { PinnedResult, HeadAndBody, TimelineEntry, MessageLine, Status } from "./model.ts";

/** The frames of one HTTP exchange. The transcript keeps only the start of a long stream. */
export interface HttpFrames {
  request: FrameOf<"request">;
  response?: FrameOf<"response">;
  body: Buffer[];
  end?: FrameOf<"end">;
}

type Naming = Pick<TimelineEntry, "kind" | "method" | "subject" | "preview">;
type Outcome = Pick<TimelineEntry, "status" | "outcome" | "error">;

const LOGIN_STATUSES = {
  ok: "ok",
  pending: "ok",
  refused: "error",
  malformed: "error",
  unknown: "unknown",
} as const;

const PREVIEW = 160;
const headOf = (start: string, headers: Header[]) =>
  [start.trim(), ...headers.map(([name, value]) => `${name}: ${value}`)].join("\n");

function labelOf(message: Message): string {
  if (!isResponse(message)) return message.method;
  if (message.kind === "error") return `error ${message.code ?? "without a code"}`;
  return isToolError(message) ? "tool error" : "result";
}

function namingOf({ message, answers }: EventOf<"message">): Naming {
  if (isResponse(message)) {
    const method = `${labelOf(message)} for the server`;
    return { kind: "response", method, subject: answers?.method };
  }
  const { kind, method, params } = message;
  const shown = at(params, "arguments") ?? { ...params, _meta: undefined };
  const preview = brief(shown, PREVIEW);
  return {
    kind: method === "subscriptions/listen" ? "stream" : kind,
    method,
    subject: stringAt(params, "name") ?? stringAt(params, "uri"),
    preview: preview === "{}" ? undefined : preview,
  };
}

export class Trace {
  readonly lines: MessageLine[] = [];
  cancelled = false;
  /** How the process ended while this exchange waited. */
  exit: string | undefined;
  #naming: Naming | undefined;
  #waiting = 0;
  #answeredAt: number | undefined;
  #failure: Outcome | undefined;

  constructor(
    readonly key: number,
    readonly exchange: Exchange,
    readonly session: SessionState,
    private readonly http: HttpFrames | undefined,
    private readonly login?: LoginStepReading,
  ) {
    if (login) this.#naming = { kind: "login", method: `login: ${login.step.replace("-", " ")}` };
  }

  /** The requests that the transcript has paired with no response. */
  get waiting(): boolean {
    return this.#waiting > 0;
  }

  addMessage(event: EventOf<"message">): void {
    const { from, at, message, text, batch } = event;
    const own = batch ? JSON.stringify(message.value) : text;
    this.lines.push({ from, at, label: labelOf(message), text: own });
    if (from === "client") {
      this.#naming ??= namingOf(event);
      if (message.kind === "request") this.#waiting++;
    } else if (isResponse(message) && !event.answers && this.exchange.transport === "http") {
      if (this.exchange.request.method === "POST") this.#noteFailure(message);
    }
  }

  /** Takes a response to one of its requests, on whichever stream that came. */
  addAnswer(response: Response, at: number): void {
    this.#waiting--;
    this.#answeredAt = at;
    this.#noteFailure(response);
  }

  #noteFailure(response: Response): void {
    if (response.kind === "result" && !isToolError(response)) return;
    const status = response.kind === "error" ? "error" : "tool error";
    this.#failure ??= { status, outcome: labelOf(response), error: errorTextOf(response) };
  }

  /** `live` says that more frames may come. */
  toEntry(live: boolean, breaches: PinnedResult[]): TimelineEntry {
    const { key, exchange, session, lines, http } = this;
    const { sent, received } = this.#bytes();
    const naming = this.#naming ?? this.#transportNaming();
    const endedAt = this.#answeredAt ?? http?.end?.at;
    return {
      key,
      number: exchange.number,
      session: session.id,
      ...naming,
      ...(naming.kind === "login" && { preview: http?.request.url.slice(0, PREVIEW) }),
      at: exchange.at,
      ms: endedAt === undefined ? undefined : Math.round((endedAt - exchange.at) * 100) / 100,
      ...this.#outcome(naming, received.body, live),
      breaches: breaches.length > 0 ? breaches : undefined,
      lines,
      sent,
      received,
    };
  }

  #transportNaming(): Naming {
    const { exchange } = this;
    if (exchange.transport === "stdio") {
      const [text] = exchange.writes;
      const method = text === undefined ? "start of the server" : "other text";
      return { kind: "other", method, preview: text?.slice(0, PREVIEW) };
    }
    const { method, url, body } = exchange.request;
    const preview = (body || url).slice(0, PREVIEW);
    return { kind: exchange.keptOpen ? "stream" : "other", method, preview };
  }

  #bytes(): { sent: HeadAndBody; received: HeadAndBody } {
    const { exchange, http } = this;
    if (exchange.transport === "stdio") {
      const written = this.lines.filter(({ from, label }) => from === "server" && label !== STDERR);
      return {
        sent: { body: exchange.writes.join("").replace(/\n$/, "") },
        received: { body: written.length > 0 ? exchange.lines.join("\n") : undefined },
      };
    }
    const { method, url, headers, body } = exchange.request;
    const { response, body: pieces = [] } = http ?? {};
    const status = `HTTP ${response?.status} ${response?.statusText ?? ""}`;
    return {
      sent: { head: headOf(`${method} ${url}`, headers), body },
      received: {
        head: response && headOf(status, response.headers),
        body: pieces.length > 0 ? Buffer.concat(pieces).toString() : undefined,
      },
    };
  }

  #outcome({ kind }: Naming, body: string | undefined, live: boolean): Outcome {
    const { http, waiting } = this;
    const code = http?.response?.status;
    const ending = http?.end?.how;
    const as = (status: Status, outcome: string = status, error?: string) => ({
      status,
      outcome,
      error,
    });
    if (this.login) {
      const { outcome, error } = this.login;
      const status = LOGIN_STATUSES[outcome];
      const said = code !== undefined && code >= 400 ? errorTextOf(undefined, body) : undefined;
      return as(status, code ? `${code} · ${outcome}` : outcome, said ?? error);
    }
    // A server may offer no stream, and may keep sessions from being ended.
    if (code === 405 && ["GET", "DELETE"].includes(http?.request.method ?? ""))
      return as("ok", "405 · not offered");
    if (code !== undefined && code >= 400) {
      const outcome = this.#failure ? `${code} · ${this.#failure.outcome}` : `HTTP ${code}`;
      return as("error", outcome, this.#failure?.error ?? errorTextOf(undefined, body));
    }
    if (this.#failure) return this.#failure;
    if (this.#answeredAt !== undefined && !waiting) return as("ok", "result");
    if (ending === "unsent") return as("no answer", "no connection", http?.end?.error);
    if (code !== undefined && code >= 300) return as("ok", `${code} · redirect`);
    if (this.cancelled) return as("cancelled");
    if (kind === "stream") {
      if (ending === "server-closed") return as("no answer", "stream cut", http?.end?.error);
      return live && !ending ? as("open", "stream open") : as("ok", "stream");
    }
    if (!waiting && (code !== undefined || !http)) return as("ok", code ? `HTTP ${code}` : "sent");
    if (this.exit) return as("no answer", "no answer", `The server ended: ${this.exit}`);
    if (ending === "server-closed") return as("no answer", "connection cut", http?.end?.error);
    if (ending === "client-closed") return as("cancelled", "the client left");
    const answeredElsewhere = this.session.transport === "sse";
    if (ending === "complete" && !answeredElsewhere)
      return as("no answer", `${code} · no response`);
    return live ? as("open", "waiting") : as("unknown", "answer not recorded");
  }
}

export const STDERR = "standard error";
