/** Makes all our sessions with one server wait together once it has answered 429. */
import { retryAfterMs, type Header } from "../wire/headers.ts";
import { sleep } from "./link.ts";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** After this much waiting in all, we stop and say so. */
const BUDGET_MS = 90_000;

export class Backoff {
  /** The server asked for more waiting than we give. */
  exhausted = false;
  /** The time spent waiting. */
  waitedMs = 0;
  #until = 0;
  #inARow = 0;

  constructor(private readonly signal?: AbortSignal) {}

  /** Resolves when it is all right to send. */
  async ready(): Promise<void> {
    while (this.#until > Date.now() && !this.signal?.aborted) {
      await sleep(this.#until - Date.now(), this.signal);
    }
  }

  /** Takes note of an answer, and says whether to send the request again. */
  heard(status: number | undefined, headers: Header[]): boolean {
    const now = Date.now();
    if (status !== 429) {
      if (this.#until <= now) this.#inARow = 0;
      return false;
    }
    // Requests that were already under way share the wait that the first of them caused.
    const ours = this.#until > now ? 0 : FIRST_WAIT_MS * 2 ** this.#inARow++;
    const asked = retryAfterMs(headers, now) ?? 0;
    const until = Math.max(this.#until, now + Math.max(asked, ours));
    const more = until - Math.max(this.#until, now);
    this.exhausted ||=
      this.#inARow > 4 || until - now > LONGEST_WAIT_MS || this.waitedMs + more > BUDGET_MS;
    if (this.exhausted) return false;
    this.waitedMs += more;
    this.#until = until;
    return true;
  }
}
