/** Notices a client that repeats one request without end. */
import { createHash } from "node:crypto";
import type { Request } from "../../wire/jsonrpc.ts";

/** Lists and pings may be polled, so only a much faster rate makes a loop of them. */
const POLLED = /\/list$|^ping$|^resources\/read$/;
const LIMITS = { polled: { times: 40, ms: 4000 }, other: { times: 10, ms: 30_000 } };
const KEPT_KINDS = 1000;
export const AT_REST_MS = 2000;

export class Loops {
  found: { method: string; name?: string; times: number; ms: number } | undefined;
  readonly #times = new Map<string, number[]>();
  #workedAt = 0;

  /** The time since the last request that was no poll. */
  get restedMs(): number {
    return performance.now() - this.#workedAt;
  }

  saw({ method, params = {} }: Request, at: number): void {
    // One follows each key that is typed, and the other repeats for as long as a task runs.
    if (method === "completion/complete" || method === "tasks/get") return;
    if (!POLLED.test(method)) this.#workedAt = performance.now();
    const essence = JSON.stringify([
      method,
      params.name,
      params.uri,
      params.arguments,
      params.cursor,
      params.taskId,
    ]);
    const key = createHash("sha1").update(essence).digest("base64");
    if (!this.#times.has(key) && this.#times.size >= KEPT_KINDS) this.#times.clear();
    const limit = POLLED.test(method) ? LIMITS.polled : LIMITS.other;
    const times = [...(this.#times.get(key) ?? []), at].slice(-limit.times);
    this.#times.set(key, times);
    const ms = at - (times[0] ?? at);
    if (times.length < limit.times || ms > limit.ms) return;
    const name = typeof params.name === "string" ? params.name : undefined;
    this.found ??= { method, name, times: times.length, ms };
  }
}
