/** stdio: one message a line. */
import type { StdioExchange } from "../../capture/exchange.ts";
import { isResponse, type Message } from "../../wire/jsonrpc.ts";
import type { Line } from "../../wire/lines.ts";
import { Answer } from "../answer.ts";
import { textOf, type Draft } from "../draft.ts";
import { ENDLESS, MAX_UNASKED } from "../failure.ts";
import { sleep } from "../link.ts";
import type { StdioLink } from "../stdio.ts";
import { SharedChannel } from "./shared-channel.ts";
import type { SendOptions, Wire } from "./wire.ts";

/** Long enough for the server to read one write before the next arrives. */
const BETWEEN_WRITES_MS = 20;

/** A character that a write cuts in two goes with the next one, since evidence is text. */
export function asText(writes: (string | Buffer)[]): string[] {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return writes.map((bytes) =>
    typeof bytes === "string" ? bytes : decoder.decode(bytes, { stream: true }),
  );
}

export class PipedWire implements Wire {
  readonly transport = "stdio";
  readonly prelude = [];
  onMessage: (message: Message) => void = () => {};
  /** Hears each line that belongs to no waiting answer. */
  onStray: (line: Line) => void = () => {};
  readonly #channel = new SharedChannel();
  readonly #forgetful = new WeakSet<Answer>();
  /** The writes that are still to go out, so that none lands inside a split message. */
  #backlog?: Promise<void>;
  #held?: Buffer;
  #sinceResponse = 0;
  #last?: StdioExchange;

  constructor(readonly link: StdioLink) {
    link.onLine = (line) => this.#line(line);
    link.onChange(() => {
      if (link.exit && this.#last && link.failure?.kind === "exited") this.#last.exit = link.exit;
      if (link.failure) this.#channel.finishAll(link.failure);
    });
  }

  get dead(): boolean {
    return this.link.failure !== undefined;
  }

  send(draft: Draft, options: SendOptions): Answer {
    const text = textOf(draft) ?? "";
    const line = `${text.toString()}\n`;
    const whole = typeof text === "string" ? line : Buffer.concat([text, Buffer.from("\n")]);
    const pieces = draft.writes?.(line) ?? [whole];
    const writes = asText(pieces);
    const at = this.link.tape.now();
    const exchange: StdioExchange = { transport: "stdio", at, writes, lines: [] };
    const answer = new Answer(draft.message, exchange, options);
    if (options.forget) this.#forgetful.add(answer);
    if (this.link.failure) {
      exchange.exit = this.link.exit;
      answer.finish({ ...this.link.failure, unsent: true });
      return answer;
    }
    this.#last = exchange;
    if (!this.#channel.expect(answer, writes.join(""))) answer.finish();
    const [first = "", ...rest] = pieces;
    const out = [this.#held ? Buffer.concat([this.#held, Buffer.from(first)]) : first, ...rest];
    this.#held = draft.joinsNext ? Buffer.from(out.pop() ?? "") : undefined;
    this.#write(out, options.gapMs ?? BETWEEN_WRITES_MS);
    return answer;
  }

  /** Resolves once all that was sent has been written. */
  async written(): Promise<void> {
    await this.#backlog;
  }

  async close(): Promise<void> {
    this.#last = undefined;
    this.#channel.finishAll();
    await this.link.close();
  }

  #write(writes: (string | Buffer)[], gapMs: number): void {
    if (!this.#backlog && writes.length === 1) return this.link.write(writes[0] ?? "");
    const earlier = this.#backlog;
    const backlog = (async () => {
      await earlier;
      for (const [index, piece] of writes.entries()) {
        if (index > 0) await sleep(gapMs);
        this.link.write(piece);
      }
    })().then(() => {
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
    this.#backlog = backlog;
  }

  #line(line: Line): void {
    const { text, messages } = line;
    const routes = messages.map((message) => this.#channel.route(message));
    const owner = messages.length > 0 ? routes[0]?.answer : this.#channel.latest;
    if (messages.some(isResponse)) this.#sinceResponse = 0;
    if (!owner) this.onStray(line);
    else if (owner.exchange.transport === "stdio" && !this.#forgetful.has(owner)) {
      if (++this.#sinceResponse > MAX_UNASKED) return void this.link.close(ENDLESS);
      owner.exchange.lines.push(text);
    }
    messages.forEach((message, index) => {
      routes[index]?.deliver();
      this.onMessage(message);
    });
  }
}
