import type { Failure } from "../../client/failure.ts";
import { sleep, type LinkOptions } from "../../client/link.ts";
import { StdioLink } from "../../client/stdio.ts";
import type { StdioTarget } from "../../client/target.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Patience, Player } from "./play.ts";
import { BRIEF_WAIT_MS, methodOf, writesOf, type Step } from "../../script/step.ts";
import { isWaiting, type Turn, type TurnReader } from "../read/turns.ts";

/** Long enough for the server to read one write before the next, or the pipe would join them. */
const GAP_MS = 30;

export class StdioPlayer implements Player {
  readonly #link: StdioLink;
  readonly #replies = new Set<string>();
  #heard = false;

  constructor(
    target: StdioTarget,
    private readonly options: LinkOptions,
    private readonly reader: TurnReader,
  ) {
    this.#link = new StdioLink(target, options);
    this.#link.onLine = ({ messages }) => (this.#heard ||= messages.length > 0);
  }

  get failure(): Failure | undefined {
    return this.#link.failure;
  }

  get stderr(): string {
    return this.#link.stderr;
  }

  async send(steps: Step[], patience: Patience): Promise<Turn[]> {
    let held: Buffer = Buffer.of();
    for (const [index, step] of steps.entries()) {
      const next = steps[index + 1];
      if (step.pauseMs > 0) await sleep(step.pauseMs, this.options.signal);
      const writes = writesOf(step).map((bytes, at) =>
        at === 0 ? Buffer.concat([held, bytes]) : bytes,
      );
      held = (next?.line?.joined && writes.pop()) || Buffer.of();
      for (const [at, bytes] of writes.entries()) {
        if (at > 0) await this.#gap(patience);
        this.#link.write(bytes);
      }
      if (this.#link.failure) break;
      if (!next) this.reader.end();
      const turn = this.#turns().at(-1);
      if (turn) turn.step.pauseMs = step.pauseMs;
      if (held.length > 0) continue;
      if (turn && !next?.early && (!next || isWaiting(turn)))
        await this.#await(turn, patience, next && step.open);
      else await this.#gap(patience);
    }
    return this.#turns();
  }

  #turns(): Turn[] {
    return this.reader.turns.filter(({ step }) => !this.#replies.has(step.body ?? ""));
  }

  #gap({ bootMs }: Patience): Promise<unknown> {
    return this.#link.until(() => false, GAP_MS + (this.#heard ? 0 : 2 * bootMs));
  }

  async #await(turn: Turn, patience: Patience, briefly?: boolean): Promise<void> {
    const { answerMs, startMs, bootMs } = patience;
    const listens = methodOf(turn.step) === "subscriptions/listen";
    // What is not a request draws at most a complaint.
    const asks = isWaiting(turn);
    const ms =
      briefly || !asks ? BRIEF_WAIT_MS + 2 * bootMs : answerMs + (this.#heard ? 0 : startMs);
    const answered = () =>
      listens ? turn.text !== "" : turn.responses.length > 0 && !isWaiting(turn);
    await this.#link.until(answered, ms);
  }

  reply(message: JsonObject): void {
    const text = JSON.stringify(message);
    this.#replies.add(text);
    this.#link.write(`${text}\n`);
  }

  close(): Promise<void> {
    return this.#link.close();
  }
}
