import type { Declared, SessionState, TranscriptEvent } from "../../capture/events.ts";
import { stringAt } from "../../wire/json.ts";
import { counted } from "./findings/finder.ts";
import type { Peer } from "../../results/run.ts";
import { Habits } from "./habits.ts";

const MAX_NAMES = 5;
/** A program shows its habits early, so only this many messages are searched for them. */
const HABITS_FROM = 10_000;

/** Who took part in a capture on one side. */
class Participants {
  readonly #revisions = new Set<string>();
  readonly #names = new Set<string>();
  #latest: SessionState | undefined;
  #first: { declared: Declared; session: SessionState } | undefined;

  constructor(
    private readonly side: "client" | "server",
    private readonly habits: Habits,
  ) {}

  add({ session, revision, assumed }: TranscriptEvent): void {
    if (revision && !assumed) this.#revisions.add(revision);
    this.#latest = session;
    const declared = session[this.side];
    const name = declared.info?.name;
    if (typeof name !== "string") return;
    this.#first ??= { declared, session };
    if (this.#names.size <= MAX_NAMES) this.#names.add(name);
  }

  get peer(): Peer | undefined {
    const session = this.#first?.session ?? this.#latest;
    if (!session) return undefined;
    const { info, capabilities } = this.#first?.declared ?? {};
    const revisions = [...this.#revisions].sort();
    return {
      name: stringAt(info, "name"),
      version: stringAt(info, "version"),
      revisions,
      transport: session.transport,
      capabilities,
      ...(this.#names.size < 2 && this.habits.of(this.side)),
    };
  }

  get note(): string[] {
    if (this.#names.size < 2) return [];
    const names =
      [...this.#names].slice(0, MAX_NAMES).join(", ") +
      (this.#names.size > MAX_NAMES ? " and more" : "");
    return [
      `The file holds several ${this.side}s (${names}). Each result's evidence shows which it is about.`,
    ];
  }
}

/** Counts what a capture holds, and what it does not show. */
export class CaptureParticipants {
  readonly #habits = new Habits();
  readonly client = new Participants("client", this.#habits);
  readonly server = new Participants("server", this.#habits);
  messages = 0;
  sessions = 0;
  /** Messages whose revision is not one that we can judge by. */
  undated = 0;
  #assumed = 0;
  #midway = 0;
  #bodiless = 0;
  readonly #seen = new WeakSet<SessionState>();

  push(event: TranscriptEvent): void {
    if (this.messages < HABITS_FROM) this.#habits.saw(event);
    const { session } = event;
    if (!this.#seen.has(session)) {
      this.#seen.add(session);
      this.sessions++;
      if (!session.sawStart) this.#midway++;
    }
    if (event.type === "message") {
      this.messages++;
      if (!event.revision) this.undated++;
      else if (event.assumed) this.#assumed++;
      this[event.from].add(event);
    } else if (event.type === "end") {
      const { request, response, ending } = event.exchange;
      const lacksAnswer =
        ending === "unknown" && response?.body === undefined && response?.status !== 202;
      if (request.method === "POST" && (request.body === undefined || lacksAnswer))
        this.#bodiless++;
    }
  }

  get notes(): string[] {
    const unknowns: [number, string][] = [
      [
        this.#midway,
        `${counted(this.#midway, "session")} began before the capture did, so nothing that rests on the handshake was judged there.`,
      ],
      [
        this.#assumed,
        `The file shows no revision for ${counted(this.#assumed, "message")}, so only rules that every legacy revision has were applied there.`,
      ],
      [
        this.undated,
        `No rule was applied to ${counted(this.undated, "message")}, whose revision is unknown to us or not shown.`,
      ],
      [
        this.#bodiless,
        `The file lacks a body of ${counted(this.#bodiless, "exchange")}, which counts as unknown.`,
      ],
    ];
    return [
      ...this.client.note,
      ...this.server.note,
      ...unknowns.flatMap(([count, note]) => (count > 0 ? note : [])),
    ];
  }
}
