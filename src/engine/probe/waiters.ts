/** Lets experiments sleep until something they wait for has happened. */
export class Waiters {
  readonly #waiters = new Set<() => void>();

  /** Call it after each change that a condition may depend on. */
  changed(): void {
    for (const waiter of this.#waiters) waiter();
  }

  /** Whether the condition came true within the time. */
  until(condition: () => unknown, ms = Infinity): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const settle = (met: boolean) => {
        clearTimeout(timer);
        this.#waiters.delete(waiter);
        resolve(met);
      };
      const waiter = () => void (condition() && settle(true));
      // If we were kept off the processor, input that came in time is read before we give up.
      const expire = () => setImmediate(() => settle(false));
      const timer = ms === Infinity ? undefined : setTimeout(expire, ms);
      this.#waiters.add(waiter);
    });
  }
}
