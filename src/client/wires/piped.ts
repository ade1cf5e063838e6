/** stdio: one message a line. */
import type { StdioExchange } from "../../capture/exchange.ts";
import { isResponse, type Message } from "../../wire/jsonrpc.ts";
import type { Line } from "../../wire/lines.ts";
import { Answer } from "../answer.ts";
import { textOf, type Draft } from "../draft.ts";
import { ENDLESS, MAX_UNASKED } from "../failure.ts";
import { sleep } from "../link.ts";
import type { StdioLink } from "../stdio.ts";
import { Pairing } from "./pairing.ts";
import type { SendOptions, Wire } from "./wire.ts";

/** Long enough for the server to read one write before the next arrives. */
const BETWEEN_WRITES_MS = 20;

export class PipedWire implements Wire {
  readonly transport = "stdio";
  readonly prelude = [];
  onMessage: (message: Message) => void = () => {};
  readonly #pairing = new Pairing();
  readonly #forgetful = new WeakSet<Answer>();
  /** The writes that are still to go out, so that none lands inside a split message. */
  #backlog?: Promise<void>;
  #sinceResponse = 0;
  #last?: StdioExchange;

  constructor(readonly link: StdioLink) {
    link.onLine = (line) => this.#line(line);
    link.onChange(() => {
      if (link.exit && this.#last && link.failure?.kind === "exited") this.#last.exit = link.exit;
      if (link.failure) this.#pairing.finishAll(link.failure);
    });
  }

  get dead(): boolean {
    return this.link.failure !== undefined;
  }

  send(draft: Draft, options: SendOptions): Answer {
    const text = textOf(draft) ?? "";
    const line = `${text.toString()}\n`;
    const writes = draft.writes?.(line) ?? [line];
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
    this.#pairing.expect(answer, writes.join(""));
    this.#write(typeof text === "string" ? writes : [Buffer.concat([text, Buffer.from("\n")])]);
    return answer;
  }

  async close(): Promise<void> {
    this.#last = undefined;
    this.#pairing.finishAll();
    await this.link.close();
  }

  #write(writes: (string | Buffer)[]): void {
    if (!this.#backlog && writes.length === 1) return this.link.write(writes[0] ?? "");
    const earlier = this.#backlog;
    const backlog = (async () => {
      await earlier;
      for (const [index, piece] of writes.entries()) {
        if (index > 0) await sleep(BETWEEN_WRITES_MS);
        this.link.write(piece);
      }
    })().then(() => {
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
    this.#backlog = backlog;
  }

  #line({ text, messages }: Line): void {
    const [first] = messages;
    const owner = first ? this.#pairing.ownerOf(first) : this.#pairing.latest;
    if (messages.some(isResponse)) this.#sinceResponse = 0;
    if (owner?.exchange.transport === "stdio" && !this.#forgetful.has(owner)) {
      if (++this.#sinceResponse > MAX_UNASKED) return void this.link.close(ENDLESS);
      owner.exchange.lines.push(text);
    }
    for (const message of messages) {
      const answer = message === first ? owner : this.#pairing.ownerOf(message);
      if (answer) this.#pairing.deliver(answer, message);
      this.onMessage(message);
    }
  }
}
