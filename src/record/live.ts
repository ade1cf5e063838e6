/** What `record` shows while the traffic passes: a line a message, and each broken rule once. */
import type { Writable } from "node:stream";
import picocolors from "picocolors";
import type { EventOf, TranscriptEvent } from "../capture/events.ts";
import type { Result } from "../results/result.ts";
import { plural, SIGNS } from "../report/outline.ts";
import { printable } from "../printable.ts";
import { brief, stringAt } from "../wire/json.ts";

const WIDTH = 140;
/** A client that never reads the wrapper's stderr must not make us grow. */
const MOST_UNREAD = 1 << 20;
const ARROWS = { client: "→", server: "←" };

export class LiveView {
  readonly #colors: ReturnType<typeof picocolors.createColors>;
  readonly #broken = new Map<string, Result["verdict"]>();
  #messages = 0;
  #unwritten = "";
  /** A rule may object to a request before its message is shown, so breaches wait for that. */
  #breaches = "";

  constructor(
    private readonly output: Writable,
    private readonly options: { color: boolean; quiet: boolean },
  ) {
    this.#colors = picocolors.createColors(options.color);
  }

  readonly onEvent = (event: TranscriptEvent): void => {
    if (event.type === "message") this.#messages++;
    else this.#release();
    const text = this.options.quiet ? undefined : describe(event);
    if (text === undefined) return;
    const time = (event.at / 1000).toFixed(3).padStart(8);
    const line = printable(text.length > WIDTH ? `${text.slice(0, WIDTH - 1)}…` : text);
    this.#write(`${this.#colors.dim(time)} ${line}`);
  };

  readonly onBreach = ({ check, verdict, party, clause, message }: Result): void => {
    if (this.#broken.get(check) === verdict || this.#broken.get(check) === "fail") return;
    this.#broken.set(check, verdict);
    const paint = verdict === "fail" ? this.#colors.red : this.#colors.yellow;
    const title = paint(`${SIGNS[verdict]} ${check} (${party}, ${clause.level})`);
    this.#breaches += `${title}\n  ${printable(message)}\n`;
    queueMicrotask(() => this.#flush());
  };

  readonly onNotice = (text: string): void => this.#write(`record: ${printable(text)}`);

  summarize(path: string): void {
    this.#release();
    const failed = [...this.#broken.values()].filter((verdict) => verdict === "fail").length;
    const found = failed > 0 ? `, ${plural(failed, "rule")} broken` : "";
    this.onNotice(`${plural(this.#messages, "message")}${found}. Next: mcp-witness judge ${path}`);
    this.#flush();
  }

  #write(line: string): void {
    if (this.#unwritten === "") queueMicrotask(() => this.#flush());
    this.#unwritten += `${line}\n`;
  }

  #release(): void {
    this.#unwritten += this.#breaches;
    this.#breaches = "";
  }

  #flush(): void {
    this.#release();
    if (this.#unwritten && this.output.writableLength < MOST_UNREAD)
      this.output.write(this.#unwritten);
    this.#unwritten = "";
  }
}

function describe(event: TranscriptEvent): string | undefined {
  switch (event.type) {
    case "message":
      return `${ARROWS[event.from]} ${describeMessage(event)}`;
    case "request": {
      const { method, url } = event.exchange.request;
      return event.sent?.kind === "messages" ? undefined : `→ ${method} ${url}`;
    }
    case "response": {
      const { request, response } = event.exchange;
      const usual = request.method === "POST" && (response?.status ?? 0) < 300;
      return usual ? undefined : `← HTTP ${response?.status} to ${request.method}`;
    }
    case "end":
      return event.exchange.ending === "server-closed"
        ? "← the server cut the connection"
        : undefined;
    case "line":
      return event.line.kind === "message"
        ? undefined
        : `${ARROWS[event.from]} (${event.line.kind}) ${event.line.text.slice(0, WIDTH)}`;
    case "exit":
      return `the server exited with ${event.signal ?? `code ${event.code}`}`;
    case "sse":
      return undefined;
  }
}

function describeMessage({ message, answers }: EventOf<"message">): string {
  if (message.kind === "notification") return message.method;
  const id = message.id === undefined ? "without an id" : `#${brief(message.id, 40)}`;
  if (message.kind === "request") {
    const subject = stringAt(message.params, "name") ?? stringAt(message.params, "uri");
    return [message.method, subject, id].filter(Boolean).join(" ");
  }
  const outcome =
    message.kind === "error"
      ? `error ${message.code ?? "without a code"} ${brief(stringAt(message.error, "message"))}`
      : "result";
  return `${outcome} ${id}${answers ? ` to ${answers.method}` : ""}`;
}
