/** Lets attempts run side by side, and lets one that confirms a failure run with nothing else. */

interface Turn {
  exclusive: boolean;
  /** No other attempt has run beside it so far. */
  alone: boolean;
}

export class Turns {
  readonly #running = new Set<Turn>();
  readonly #waiting: { turn: Turn; start: () => void }[] = [];

  /** Turns start in the order in which they were asked for. */
  async take<T>(exclusive: boolean, work: () => Promise<T>): Promise<{ value: T; alone: boolean }> {
    const turn = { exclusive, alone: true };
    await new Promise<void>((start) => {
      this.#waiting.push({ turn, start });
      this.#admit();
    });
    try {
      return { value: await work(), alone: turn.alone };
    } finally {
      this.#running.delete(turn);
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const all = [...this.#running, next.turn];
      if (all.length > 1 && all.some(({ exclusive }) => exclusive)) return;
      if (all.length > 1) for (const turn of all) turn.alone = false;
      this.#running.add(next.turn);
      this.#waiting.shift();
      next.start();
    }
  }
}
