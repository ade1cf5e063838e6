/** The latest steps of a session, to find the one after which the server stopped answering. */
import type { Answer } from "./answer.ts";
import type { Draft } from "./draft.ts";

const KEPT = 200;
/** Steps overlap, so the cause may lie this many before or after the last one that was served. */
const NEAR = 10;

export class SentSteps {
  readonly #steps: { draft: Draft; served: boolean }[] = [];

  add(draft: Draft, answer: Answer): void {
    const step = { draft, served: false };
    if (this.#steps.push(step) > KEPT) this.#steps.shift();
    answer.onChange(() => (step.served ||= answer.ok));
  }

  /** The steps around the last one that got a result, nearest first. */
  aroundLastServed(): Draft[] {
    const last = this.#steps.findLastIndex(({ served }) => served);
    return this.#steps
      .map(({ draft }, index) => ({ draft, distance: Math.abs(index - last - 0.5) }))
      .filter(({ distance }) => distance < NEAR)
      .sort((a, b) => a.distance - b.distance)
      .map(({ draft }) => draft);
  }
}
