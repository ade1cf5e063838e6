import type { TranscriptEvent } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Json } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";

const SESSIONS = 4000;
const OTHER_IDS = 10_000;

/** Most programs count their ids up, so a run of integers is kept as its two ends. */
class Ids {
  #from = 0;
  #to = 0;
  readonly #others = new Recent<string, boolean>(OTHER_IDS);
  #hasOthers = false;

  has(id: Json | undefined): boolean {
    const noted = this.#hasOthers ? this.#others.get(idKey(id)) : undefined;
    return (
      noted ??
      (Number.isSafeInteger(id) && (id as number) >= this.#from && (id as number) < this.#to)
    );
  }

  set(id: Json | undefined, seen: boolean): void {
    if (seen && Number.isSafeInteger(id) && (this.#from === this.#to || id === this.#to)) {
      if (this.#from === this.#to) this.#from = id as number;
      this.#to = (id as number) + 1;
      if (this.#hasOthers) this.#others.delete(idKey(id));
    } else {
      this.#others.set(idKey(id), seen);
      this.#hasOthers = true;
    }
  }
}

/** Where an id must be unique: in a process, whatever its eras, or else in a session. */
export function scopeOf({ session, channel }: TranscriptEvent): number {
  return session.transport === "stdio" ? -1 - channel : session.id;
}

/** The request ids that a rule has met, in each session or process. */
export class SeenIds {
  readonly #byScope = new Recent<number, Ids>(SESSIONS);

  /** The two eras of one process share their ids, unless `bySession`. */
  constructor(private readonly bySession = false) {}

  has(event: TranscriptEvent, id: Json | undefined): boolean {
    return this.#byScope.get(this.#scope(event))?.has(id) ?? false;
  }

  add(event: TranscriptEvent, id: Json | undefined): void {
    this.#byScope.obtain(this.#scope(event), () => new Ids()).set(id, true);
  }

  delete(event: TranscriptEvent, id: Json | undefined): void {
    this.#byScope.get(this.#scope(event))?.set(id, false);
  }

  #scope(event: TranscriptEvent): number {
    return this.bySession ? event.session.id : scopeOf(event);
  }
}
