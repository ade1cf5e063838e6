import { LATEST, type Era, type Revision } from "../../spec/revisions.ts";
import type { Declared, Emit, TranscriptEvent } from "../events.ts";

const MAX_HELD = 1000;

/**
 * One server: an endpoint, or a command. A legacy server owes nothing to a modern request, so what
 * it sends before it has shown its era is held back, and judged by the revision that it then shows.
 */
export class ServerState {
  legacy: Revision | undefined;
  modern: Revision | undefined;
  /** It has sent a JSON-RPC message, so it did start, and is no web page at a wrong URL. */
  spoke = false;
  /** What it has said of itself in the modern era, where that belongs to no one session. */
  readonly declared: Declared = {};
  #held: TranscriptEvent[] = [];

  constructor(
    readonly host: string,
    readonly emit: Emit,
    /** Whether to judge by a likely revision when none is shown. Our own runs always show it. */
    readonly assumes: boolean,
  ) {}

  learn(era: Era, revision: Revision): void {
    this[era] = revision;
    for (const event of this.#held.splice(0)) {
      if (era === "legacy" || event.session.era === era) this.emit({ ...event, revision });
      else this.#held.push(event);
    }
  }

  /** Takes an event of this server's that its own session could not date. */
  adopt(event: TranscriptEvent): void {
    if (this.legacy) return this.emit({ ...event, revision: this.legacy });
    this.#held.push(event);
    if (this.#held.length >= MAX_HELD) this.release();
  }

  release(): void {
    const assumed = this.assumes && this.spoke && !this.modern;
    for (const event of this.#held.splice(0)) {
      this.emit(assumed ? { ...event, revision: LATEST.legacy, assumed } : event);
    }
  }
}
