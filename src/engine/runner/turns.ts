/** Lets attempts run side by side, and lets one that confirms a failure run with nothing else. */

interface Turn {
  exclusive: boolean;
  /** No other attempt has run beside it so far. */
  alone: boolean;
}

export class Turns {
  readonly #running = new Set<Turn>();
  readonly #waiting: { turn: Turn; start: () => void }[] = [];

  /** An exclusive turn lets later ones pass, so that the others are not drained for each confirmation. */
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
    for (const next of [...this.#waiting]) {
      const all = [...this.#running, next.turn];
      if (all.length > 1 && all.some(({ exclusive }) => exclusive)) continue;
      if (all.length > 1) for (const turn of all) turn.alone = false;
      this.#running.add(next.turn);
      this.#waiting.splice(this.#waiting.indexOf(next), 1);
      next.start();
    }
  }
}
