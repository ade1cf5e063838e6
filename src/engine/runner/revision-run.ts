/** One revision of one server: the session that experiments share, and the context that each gets. */
import type { Answer } from "../../client/answer.ts";
import { refusesSession } from "../../client/deployment.ts";
import type { Dialer, DialOptions } from "../../client/dialer.ts";
import type { Contact } from "../../client/greeting.ts";
import { sleep } from "../../client/link.ts";
import { listAll, LISTS, type Listing, type ListName } from "../../client/lists.ts";
import { problemOf } from "../../client/problem.ts";
import type { Session } from "../../client/session.ts";
import type { Problem } from "../../results/run.ts";
import type { Timeline } from "../../results/timeline.ts";
import type { Revision } from "../../spec/revisions.ts";
import { sessionFor, type ExperimentContext, type Scheduling } from "../experiment.ts";
import { inconclusive, EndAttempt } from "../outcome.ts";
import { SESSION_NOTES } from "./affinity.ts";
import type { CheckOptions } from "./options.ts";
import type { SafeCalls } from "../safe-calls.ts";
import type { Launcher } from "./launcher.ts";
import { SharedValues } from "./shared-values.ts";
import { keepRenewed } from "./renewal.ts";
import { Turns } from "./turns.ts";
import type { Variation } from "../variation.ts";

/** What all revisions of one run share. */
export interface CheckRun {
  options: CheckOptions;
  dialer: Dialer;
  launcher: Launcher;
  calls: SafeCalls;
  /** Over HTTP, where all revisions meet in one server. */
  turns: Turns;
  variations: readonly Variation[];
  notes: Set<string>;
  timelines: Timeline[];
  initializeAnswer?: Answer;
  /** The first thing that kept us from a whole verdict. */
  problem?: Problem;
  /** The first time that the process ended during a trial which drew no conclusion from that. */
  crash?: Problem;
  /** A session that we had not ended was refused as unknown. */
  sessionRefused?: boolean;
}

const NOTHING: Listing = { items: [], pages: [], ended: "complete" };

export class RevisionRun {
  readonly revision: Revision;
  readonly turns: Turns;
  parallelSessions: boolean;
  /** Why no experiment can work any more. */
  down?: string;
  /** How many of our sessions the server has ended. */
  ended = 0;
  readonly #silenced: Session[] = [];
  #session: Session;
  /** The session that showed that there is room for a second. The next who needs a plain one gets it. */
  #unused?: Session;
  #ensuring?: Promise<void>;
  readonly #made = new SharedValues();

  constructor(
    readonly run: CheckRun,
    readonly contact: Contact,
  ) {
    this.#session = contact.session;
    this.revision = contact.session.revision;
    this.turns = contact.session.transport === "stdio" ? new Turns() : run.turns;
    this.parallelSessions = contact.session.transport !== "stdio";
    if (!contact.first?.ok) this.#giveUp(contact.session, contact.first);
  }

  get session(): Session {
    return this.#session;
  }

  /** Some servers hold one session: they refuse a second, or drop the first for it. */
  async testParallelSessions(): Promise<void> {
    if (!this.parallelSessions || this.down || this.#session.era === "modern") return;
    // A first silence may be the network's.
    for (const last of [false, true]) {
      const second = await this.#open({});
      const first = second.ready ? await this.#probe(this.#session, 1500) : undefined;
      if (first?.ok) this.#unused = second;
      else await second.close();
      if (first?.ok || this.run.options.signal?.aborted) return;
      if (last || !(first ?? second.greeting)?.failure) break;
    }
    this.parallelSessions = false;
    this.run.notes.add(SESSION_NOTES.single);
    await this.ensureSession();
  }

  /** Makes sure that the shared session works, and opens a new one if it does not. */
  ensureSession(): Promise<void> {
    return (this.#ensuring ??= this.#ensureSession().finally(() => (this.#ensuring = undefined)));
  }

  /** A server that has gone away since the last control must not get a clean report. */
  async finish(): Promise<void> {
    await this.#made.settled();
    if (!this.#session.wire.dead) await this.ensureSession();
    await Promise.all([this.#session.close(), this.#unused?.close()]);
  }

  /** Runs one attempt, and closes the sessions that it opened. */
  async within<T>(
    activity: Scheduling,
    attempt: (context: ExperimentContext) => Promise<T> | T,
  ): Promise<T> {
    const opened: Session[] = [];
    if (!this.#session.recover) this.#keepRenewed(this.#session, {});
    const mayOpen = async (open: () => Promise<Session>, kept = false): Promise<Session> => {
      if (!this.parallelSessions && sessionFor(activity, this.#session.era) === "shared") {
        throw new EndAttempt(
          inconclusive("It needs a second session, and the server has room for one."),
        );
      }
      if (!this.parallelSessions) await opened.at(-1)?.close();
      const session = await open();
      session.usual = this.contact.session.usual;
      if (!kept) opened.push(session);
      return session;
    };
    try {
      return await attempt(this.#context(activity, mayOpen));
    } finally {
      await Promise.all(opened.map((session) => session.close()));
    }
  }

  #context(
    activity: Scheduling,
    mayOpen: (open: () => Promise<Session>, kept?: boolean) => Promise<Session>,
  ): ExperimentContext {
    const { run, revision, contact, parallelSessions } = this;
    const { capabilities, era, transport } = contact.session;
    const { options, dialer, calls, variations, initializeAnswer } = run;
    const shared = () => this.#session;
    // What an activity without a session makes, such as a login, is not made twice.
    const once = <T>(key: string, make: () => Promise<T>) =>
      this.#made.obtain(key, make, activity.session !== "none");
    return {
      options,
      calls,
      variations,
      initializeAnswer,
      revision,
      era,
      transport,
      capabilities,
      parallelSessions,
      once,
      target: dialer.target,
      link: dialer.link,
      silenced: this.#silenced,
      ensureSession: () => this.ensureSession(),
      get session() {
        return shared();
      },
      get byHand() {
        if (contact.first) return contact.first;
        throw new EndAttempt(inconclusive("The server has not let us in."));
      },
      open: async ({ kept, ...more } = {}) =>
        this.#keepRenewed(await mayOpen(() => this.#unusedOrNew(more), kept), more),
      dial: (more) => mayOpen(() => run.launcher.dial(revision, { ...contact.options, ...more })),
      list: (name) =>
        capabilities[LISTS[name].capability]
          ? once(`list ${name}`, () => listAll(shared(), name, {}, this.#firstPage(name)))
          : Promise.resolve(NOTHING),
      wait: (ms) => sleep(ms, options.signal),
      note: (text) => run.notes.add(text),
      timeline: (timeline) => run.timelines.push(timeline),
    };
  }

  async #unusedOrNew(options: DialOptions & { revision?: Revision }): Promise<Session> {
    const unused = Object.keys(options).length === 0 ? this.#unused : undefined;
    if (!unused) return this.#open(options);
    this.#unused = undefined;
    return unused;
  }

  #open({ revision, ...options }: DialOptions & { revision?: Revision }): Promise<Session> {
    return this.run.launcher.open(revision ?? this.revision, {
      ...this.contact.options,
      ...options,
    });
  }

  /** A large list was read when we made contact, and once is enough. */
  #firstPage(name: ListName): Answer | undefined {
    const { largePage } = this.contact;
    return largePage?.request?.method === LISTS[name].method ? largePage : undefined;
  }

  #keepRenewed(session: Session, more: DialOptions): Session {
    const { dialer, notes } = this.run;
    keepRenewed(session, {
      blank: () => dialer.dial(session.revision, this.contact.options),
      reopen: () => this.#open({ ...more, revision: session.revision }),
      onRefused: () => (this.run.sessionRefused = true),
      onEnded: () => {
        this.ended++;
        notes.add(SESSION_NOTES.ended);
      },
    });
    return session;
  }

  #probe(session: Session, leastMs?: number): Promise<Answer> {
    const timeoutMs = leastMs && Math.max(leastMs, 20 * (this.contact.first?.tookMs ?? 0));
    return session.request(this.contact.session.usual, {}, { timeoutMs });
  }

  async #ensureSession(): Promise<void> {
    const old = this.#session;
    if (this.down || this.run.options.signal?.aborted) return;
    const before = old.wire.dead ? undefined : await this.#probe(old);
    if (before?.ok) return;
    await old.close();
    try {
      const session = await this.#open({});
      session.usual = old.usual;
      const greeted = session.ready || (session.era === "modern" && session.greeting?.response);
      const answer = greeted ? await this.#probe(session) : undefined;
      this.#session = session;
      if (answer?.ok && before?.failure?.kind === "timeout") this.#silenced.push(old);
      if (!answer?.ok) this.#giveUp(before ? old : session, before ?? answer);
    } catch (error) {
      if (!(error instanceof EndAttempt)) throw error;
      this.down = error.message;
      this.run.problem ??= {
        cause: `The server keeps ending. ${error.message}`,
        next: "Mend the crashes that this report shows, and run it again.",
      };
    }
  }

  #giveUp(session: Session, answer: Answer | undefined): void {
    const problem = problemOf(session, answer);
    this.down = problem.cause;
    this.run.sessionRefused ||= refusesSession(answer?.status, answer?.body ?? "");
    this.run.problem ??= problem;
  }
}
