/** What is made once for all experiments of a revision, such as a list. */
import { lossIn, noteSent, tracking, type Sent } from "./losses.ts";

/** How often a value is made at most, when answers are lost each time. */
const MOST_MAKINGS = 3;

export class SharedValues {
  readonly #values = new Map<string, { value: Promise<unknown>; sent: Sent[] }>();
  readonly #makings = new Map<string, number>();

  /** An attempt that uses a value has lost whatever answers its making lost. */
  async obtain<T>(key: string, make: () => Promise<T>, renewable: boolean): Promise<T> {
    let entry = this.#values.get(key);
    if (!entry) {
      const sent: Sent[] = [];
      const makings = (this.#makings.get(key) ?? 0) + 1;
      this.#makings.set(key, makings);
      const value = tracking(sent, make).finally(() => {
        if (renewable && makings < MOST_MAKINGS && lossIn(sent)) this.#values.delete(key);
      });
      this.#values.set(key, (entry = { value, sent }));
    }
    try {
      return (await entry.value) as T;
    } finally {
      noteSent(...entry.sent);
    }
  }

  async settled(): Promise<void> {
    await Promise.allSettled([...this.#values.values()].map(({ value }) => value));
  }
}
