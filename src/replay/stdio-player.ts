import type { StdioExchange } from "../capture/exchange.ts";
import { ENDLESS, MAX_UNASKED, nextStepFor, timedOut } from "../client/failure.ts";
import {
  DEFAULT_START_TIMEOUT_MS,
  DEFAULT_TIMEOUT_MS,
  sleep,
  type LinkOptions,
} from "../client/link.ts";
import { StdioLink } from "../client/stdio.ts";
import type { StdioTarget } from "../client/target.ts";
import { LATEST } from "../spec/revisions.ts";
import { NAME, VERSION } from "../version.ts";
import { parseJson } from "../wire/json.ts";
import { idKey, isResponse, type Message } from "../wire/jsonrpc.ts";
import type { Line } from "../wire/lines.ts";
import { askedIn, responseTo, type Answer } from "./answer.ts";
import type { Step } from "./http-file.ts";
import type { PlannedStep } from "./plan.ts";
import { LINGER_MS, required, Stop, stopFor, type Player } from "./player.ts";
import { spliced, type Segment } from "./scope.ts";

/** Long enough that the server reads the two writes apart. */
const BETWEEN_WRITES_MS = 30;

interface Sent {
  step: Step;
  exchange: StdioExchange;
  asked: string[];
  /** The requests that have had no response under their own id. */
  waiting: Set<string>;
  messages: Message[];
}

/** Sends each request's body as a line. Headers, and methods other than POST, have no place here. */
export class StdioPlayer implements Player {
  readonly #link: StdioLink;
  /** By the step's place in the file. */
  readonly #steps: (Sent | undefined)[] = [];
  /** Lines that came before the first step. */
  readonly #early: Line[] = [];
  #answered = false;

  constructor(
    private readonly target: StdioTarget,
    private readonly options: LinkOptions,
  ) {
    this.#link = new StdioLink(target, options);
    this.#link.onLine = (line) => this.#hear(line);
  }

  get stderr(): string {
    return this.#link.stderr;
  }

  get #sent(): Sent[] {
    return this.#steps.filter((sent) => sent !== undefined);
  }

  async send({ step, method, body }: PlannedStep): Promise<void> {
    if (method !== "POST") return void this.#steps.push(undefined);
    const writes = body ? await this.#writes(body, step) : [];
    const asked = askedIn(writes.join(""));
    const { pauseMs } = step;
    const at = this.#link.tape.now();
    const exchange: StdioExchange = { transport: "stdio", at, pauseMs, writes, lines: [] };
    const sent: Sent = { step, exchange, asked, waiting: new Set(asked), messages: [] };
    this.#steps.push(sent);
    for (const line of this.#early.splice(0)) this.#hear(line);
    for (const [index, write] of writes.entries()) {
      if (index > 0) await sleep(BETWEEN_WRITES_MS);
      this.#link.write(write);
    }
    if (!step.open) await this.#complete(sent);
  }

  async finish(): Promise<void> {
    const last = this.#sent.at(-1);
    if (!last)
      throw new Stop("inconclusive", "No request has a body to send.", "Run it over HTTP.");
    if (last.step.open) await this.#complete(last);
    // With nothing asked, no answer tells us that the server has had its say.
    if (last.asked.length === 0) {
      await this.#link.until(() => this.#answered, this.#timeout(last.step, DEFAULT_TIMEOUT_MS));
      await this.#link.until(() => false, last.step.timeoutMs ?? LINGER_MS);
    } else {
      await this.#link.until(
        () => this.#sent.every(({ waiting }) => waiting.size === 0),
        LINGER_MS,
      );
    }
    await this.#stopIfOver(last);
  }

  answers(): Answer[] {
    return this.#sent.map(answerOf);
  }

  exchanges() {
    return this.#sent.map(({ exchange }) => exchange);
  }

  close(): Promise<void> {
    this.#link.onLine = () => {};
    return this.#link.close();
  }

  #timeout(step: Step, toStart = DEFAULT_START_TIMEOUT_MS): number {
    const { timeoutMs = DEFAULT_TIMEOUT_MS, startTimeoutMs = toStart } = this.options;
    return this.#answered ? (step.timeoutMs ?? timeoutMs) : startTimeoutMs;
  }

  /** A line belongs to the step whose request it answers, and otherwise to the latest. */
  #hear(line: Line): void {
    const ids = line.messages.filter(isResponse).map(({ id }) => idKey(id));
    const steps = this.#sent;
    const sent = steps.find(({ waiting }) => ids.some((id) => waiting.has(id))) ?? steps.at(-1);
    this.#answered ||= line.messages.length > 0;
    const held = sent ? sent.exchange.lines.push(line.text) : this.#early.push(line);
    if (held > MAX_UNASKED) void this.#link.close(ENDLESS);
    sent?.messages.push(...line.messages);
    for (const id of ids) sent?.waiting.delete(id);
  }

  async #complete(sent: Sent): Promise<void> {
    const { step, asked, waiting, messages } = sent;
    const ms = this.#timeout(step);
    if (await this.#link.until(() => messages.filter(isResponse).length >= asked.length, ms)) {
      // A response under another id may be this one's, or an earlier line's.
      await this.#link.until(() => waiting.size === 0, 3 * LINGER_MS);
    } else if (!this.#answered && !this.#link.failure && !(await this.#startsAtAll())) {
      const failure = timedOut(ms, "start-timeout");
      throw new Stop(
        "inconclusive",
        `The server is silent: ${failure.detail}.`,
        nextStepFor(failure),
      );
    }
    await this.#stopIfOver(sent);
  }

  async #stopIfOver({ step, exchange }: Sent): Promise<void> {
    const { failure, exit } = this.#link;
    if (!failure || this.#sent.some((sent) => sent.exchange.exit)) return;
    if (failure.kind !== "exited") throw stopFor(failure, step.line);
    exchange.exit = exit;
    if (this.#answered || (await this.#startsAtAll())) return;
    throw new Stop(
      "inconclusive",
      `The server did not start: ${failure.detail}.`,
      nextStepFor(failure),
    );
  }

  /** The control for a server that never spoke: does it answer an ordinary first request? */
  async #startsAtAll(): Promise<boolean> {
    const link = new StdioLink(this.target, this.options);
    let answered = false;
    link.onLine = ({ messages }) => (answered ||= messages.length > 0);
    const clientInfo = { name: NAME, version: VERSION };
    const params = { protocolVersion: LATEST.legacy, capabilities: {}, clientInfo };
    link.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
    await link.until(() => answered, this.options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS);
    await link.close();
    return answered;
  }

  async #writes(body: readonly Segment[], step: Step): Promise<string[]> {
    const asWritten = [""];
    const onOneLine = [""];
    for (const segment of body) {
      if (segment.kind === "flush") {
        asWritten.push("");
        onOneLine.push("");
        continue;
      }
      const text = await this.#text(segment, asWritten.join(""), step);
      asWritten.push(`${asWritten.pop()}${text}`);
      const joined = segment.kind === "written" ? text.replace(/[\r\n]+/g, "") : text;
      onOneLine.push(`${onOneLine.pop()}${joined}`);
    }
    // A message that the file lays out over several lines must still travel as one.
    const writes = parseJson(asWritten.join("")).ok ? onOneLine : asWritten;
    return step.noNewline ? writes : writes.with(-1, `${writes.at(-1)}\n`);
  }

  async #text(segment: Exclude<Segment, { kind: "flush" }>, before: string, step: Step) {
    if (segment.kind !== "answer") return segment.text;
    const source = this.#steps[segment.step];
    const value = () => source && segment.select(answerOf(source));
    if (source?.step.open) await this.#link.until(() => value() !== undefined, this.#timeout(step));
    return spliced(required(value(), segment, step.line), before);
  }
}

function answerOf({ step, exchange, asked, messages }: Sent): Answer {
  return {
    name: step.name ?? null,
    status: null,
    headers: {},
    body: exchange.lines.join("\n"),
    messages: messages.map(({ value }) => value),
    response: responseTo(asked, messages),
    events: [],
    exit: exchange.exit ?? null,
  };
}
