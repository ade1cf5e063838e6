import type { Check } from "../../../engine/check.ts";
import { pending } from "../../../engine/probe/observation.ts";
import type { Outcome } from "../../../engine/outcome.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import type { ListKind } from "../../../server/kit/server.ts";

/** The stream closed during a window, so a notification may not have arrived. */
export class Interrupted extends Error {}

/** A client that is never quiet within this many quiet times keeps reading by itself. */
const QUIET_TRIES = 3;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** The reads of one list by one client, and the windows in which we count them. */
export class ListReads {
  #notifications = 0;
  #controls = 0;
  #before: number | undefined;
  #quietMs: number | undefined;
  #path: string | undefined;
  readonly #delays: number[] = [];

  constructor(
    readonly connection: ClientConnection,
    readonly kind: ListKind,
    private readonly check: Check,
  ) {}

  note(outcome: Outcome): void {
    this.connection.note(this.check, outcome);
  }

  /** Keeps the report's counts current, since the client may be gone at any moment. */
  noteUnfinished(): void {
    this.note(pending("The measurement was not finished.", this.details()));
  }

  get times(): readonly number[] {
    return this.connection.reads[this.kind];
  }

  get last(): number {
    return this.times.at(-1) ?? 0;
  }

  /** Whether another read comes within the time. */
  async next(ms: number): Promise<boolean> {
    const seen = this.times.length;
    const came = await this.connection.until(() => this.times.length > seen, Math.max(0, ms));
    if (came) this.noteUnfinished();
    return came;
  }

  /** Whether the client stays away from the list until `ms` after its last read. */
  async silent(ms: number): Promise<boolean> {
    return !(await this.next(this.last + ms - performance.now()));
  }

  async quiet(ms: number): Promise<boolean> {
    const deadline = performance.now() + QUIET_TRIES * ms;
    while (performance.now() < deadline) if (await this.silent(ms)) return true;
    return false;
  }

  control(ms: number): Promise<boolean> {
    this.#controls++;
    return this.silent(ms);
  }

  /** How many reads come until `ms` after the last one, with a notification or as a control. */
  async count(ms: number, notify: boolean): Promise<number> {
    const { last } = this;
    const seen = this.times.length;
    const { drops } = this.connection;
    if (notify) this.#notify();
    else this.#controls++;
    await this.connection.until(() => false, last + ms - performance.now());
    if (this.connection.drops !== drops) throw new Interrupted();
    return this.times.slice(seen).filter((time) => time <= last + ms).length;
  }

  /** Notifies. If a read follows, `gapMs` is the time since the read before it. */
  async trial(): Promise<{ delayMs: number; gapMs: number } | undefined> {
    const { last } = this;
    const { drops, scenarioRun } = this.connection;
    const sentAt = this.#notify();
    if (await this.next(scenarioRun.settings.windowMs)) {
      this.#delays.push(this.last - sentAt);
      return { delayMs: this.last - sentAt, gapMs: this.last - last };
    }
    if (this.connection.drops !== drops) throw new Interrupted();
    return undefined;
  }

  details(more: Outcome["measures"] = {}): Pick<Outcome, "measures" | "evidence" | "declared"> {
    const { connection, kind, times } = this;
    const before = this.#before ?? times.length;
    const path = this.#path ?? connection.pathSeen(kind);
    return {
      declared: connection.session ? undefined : path !== undefined,
      evidence: connection.evidence(new RegExp(`${kind}/list|subscriptions/listen`)),
      measures: {
        path: path ?? "none",
        listsBefore: before,
        listsAfter: times.length - before,
        notifications: this.#notifications,
        controlWindows: this.#controls,
        ...(this.#quietMs !== undefined && { quietMs: Math.round(this.#quietMs) }),
        ...(this.#delays.length > 0 && { delayMs: Math.round(median(this.#delays)) }),
        ...more,
      },
    };
  }

  #notify(): number {
    const path = this.connection.path(this.kind);
    if (!path) throw new Interrupted();
    this.#path = path;
    const now = performance.now();
    this.#before ??= this.times.length;
    this.#quietMs ??= now - this.last;
    this.#notifications++;
    this.connection.announce(this.kind);
    this.noteUnfinished();
    return now;
  }
}
