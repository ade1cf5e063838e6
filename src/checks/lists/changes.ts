import type { MessageEvent, SessionState } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Tally } from "../../engine/rule.ts";

interface Reading {
  exchange: MessageEvent["exchange"];
  contents: string;
  /** The notifications since, and those that the changes before it have left over. */
  announced: number;
  spare: number;
  /** The reading that showed a change, while word of it may yet come. */
  suspect?: MessageEvent;
}

const MAX_SUSPECTS = 1000;

/** Holds a side to its promise of a notification whenever one of its lists changes. */
export class Changes {
  readonly #readings = new WeakMap<SessionState, Map<string, Reading>>();
  readonly #suspects = new Map<MessageEvent, Breach>();

  constructor(private readonly tally: Tally) {}

  read(event: MessageEvent, list: string, entries: Iterable<string>, breach: Breach): void {
    const readings = this.#readings.get(event.session) ?? new Map<string, Reading>();
    this.#readings.set(event.session, readings);
    const last = readings.get(list);
    const contents = JSON.stringify([...entries].sort());
    // Word of a change can overtake an answer that was made before it, so it holds until one shows.
    if (last?.contents === contents) return;
    let suspect = last?.suspect;
    if (last?.announced) this.tally.saw(event);
    else if (last?.spare) this.tally.unsure(event, "Word of this change may have come earlier.");
    else if (last && !suspect && this.#suspects.size < MAX_SUSPECTS) {
      this.#suspects.set((suspect = event), { ...breach, after: [last] });
    }
    const spare = Math.max(0, (last?.announced ?? 0) + (last?.spare ?? 0) - 1);
    readings.set(list, { exchange: event.exchange, contents, announced: 0, spare, suspect });
  }

  announced(event: MessageEvent, list: string): void {
    const last = this.#readings.get(event.session)?.get(list);
    if (!last) return;
    if (last.suspect && this.#suspects.delete(last.suspect)) this.tally.saw(last.suspect);
    last.suspect = undefined;
    last.announced++;
  }

  finish(): void {
    for (const [event, breach] of this.#suspects) this.tally.saw(event, breach);
  }
}
