/** Sends sessions to one server, one at a time, and remembers what each got. */
import { ABORTED, nextStepFor } from "../../client/failure.ts";
import { sleep } from "../../client/link.ts";
import { isHttp, type Target } from "../../client/target.ts";
import type { Problem } from "../../results/run.ts";
import { retryAfterMs } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { PreparedReplay, type Patience, type ReplayRun } from "./play.ts";
import type { Step } from "../../script/step.ts";

/** No more replays can be made. */
export class ReplaysStopped extends Error {
  constructor(
    readonly problem: Problem,
    /** The server no longer takes connections. */
    readonly gone = false,
  ) {
    super(problem.cause);
  }
}

const SHORT_WAIT = { leastMs: 300, factor: 8 };
const THROTTLED = { tries: 3, usualMs: 1000, longestMs: 30_000 };
/** A server that a replay has brought down may be started again by its supervisor. */
const REVIVAL = { tries: 6, everyMs: 250 };

export class Replays {
  count = 0;
  /** How often each tool was called. */
  readonly calls = new Map<string, number>();
  /** The latest run that reached the server. */
  latest?: ReplayRun;
  readonly #runs = new Map<string, ReplayRun[]>();
  /** How long a session takes that works. */
  #usualMs?: number;
  /** Steps that have worked, for learning whether two of a command's processes get along. */
  #working?: Step[];
  #parallel?: boolean;
  #spare?: PreparedReplay;

  constructor(
    readonly target: Target,
    private readonly patience: Patience,
    private readonly signal: AbortSignal | undefined,
    private readonly onRun: () => void,
  ) {}

  get answerMs(): number {
    return this.patience.answerMs;
  }

  /** A session is quick enough to be repeated freely. */
  get quick(): boolean {
    return (this.#usualMs ?? Infinity) < 60;
  }

  /** The runs of these steps so far. */
  runsOf(steps: Step[]): ReplayRun[] {
    const key = JSON.stringify(steps);
    const runs = this.#runs.get(key) ?? [];
    this.#runs.set(key, runs);
    return runs;
  }

  /** A `shortWait` run takes an answer for missing once it is much later than the usual ones. */
  async run(steps: Step[], shortWait = false): Promise<ReplayRun> {
    const shortMs = Math.max(SHORT_WAIT.leastMs, SHORT_WAIT.factor * (this.#usualMs ?? Infinity));
    const patience = { ...this.patience };
    if (shortWait) patience.answerMs = Math.min(patience.answerMs, shortMs);
    if (this.#working) this.#parallel ??= await this.#twoAtOnce(this.#working);
    const run = await this.#reach(steps, patience);
    this.runsOf(steps).push((this.latest = run));
    if (run.symptom) return run;
    this.#usualMs ??= run.workMs;
    if (!isHttp(this.target)) this.#working ??= steps;
    if (this.patience.bootMs === 0) {
      this.patience.bootMs = run.turns[0]?.answeredAt ?? 0;
      this.patience.startMs = Math.min(this.patience.startMs, 3 * this.patience.bootMs);
    }
    return run;
  }

  /** A run that is not remembered, with its own wait for each answer. */
  once(steps: Step[], answerMs = this.patience.answerMs): Promise<ReplayRun> {
    return this.#reach(steps, { ...this.patience, answerMs });
  }

  /** The first run of each session that was sent. */
  get runs(): ReplayRun[] {
    return [...this.#runs.values()].flatMap((runs) => runs.slice(0, 1));
  }

  async close(): Promise<void> {
    await this.#spare?.close();
  }

  async #twoAtOnce(steps: Step[]): Promise<boolean> {
    // The first to finish stays alive for the other, or a slow start would keep them apart.
    let releaseFirst: (() => void) | undefined;
    const meet = () =>
      new Promise<void>((resolve) => {
        if (releaseFirst) resolve(releaseFirst());
        else releaseFirst = resolve;
      });
    const runs = await Promise.all([
      this.#play(steps, this.patience, meet),
      this.#play(steps, this.patience, meet),
    ]);
    const fine = runs.every(({ symptom }) => !symptom);
    if (fine) this.runsOf(steps).push(...runs);
    return fine;
  }

  /** Starting a command takes most of a replay's time, so the next one starts during this one. */
  async #play(
    steps: Step[],
    patience: Patience,
    beforeClose?: () => Promise<void>,
  ): Promise<ReplayRun> {
    this.count++;
    this.onRun();
    if (this.#spare?.exited) [this.#spare, this.#parallel] = [undefined, false];
    const replay = this.#spare ?? new PreparedReplay(this.target, this.signal);
    this.#spare = this.#parallel ? new PreparedReplay(this.target, this.signal) : undefined;
    const run = await replay.play(steps, patience, beforeClose);
    this.#countCalls(run);
    return run;
  }

  async #reach(steps: Step[], patience: Patience): Promise<ReplayRun> {
    const { signal } = this;
    for (let tries = 1; ; tries++) {
      const run = await this.#play(steps, patience);
      const failure = signal?.aborted ? ABORTED : run.failure;
      const throttled = run.turns.find(({ head }) => head?.status === 429)?.head;
      if (throttled && failure !== ABORTED) {
        const ms = retryAfterMs(throttled.headers, Date.now()) ?? THROTTLED.usualMs;
        if (tries < THROTTLED.tries && ms <= THROTTLED.longestMs) await sleep(ms, signal);
        else
          throw new ReplaysStopped({
            cause: "The server throttles the replays (HTTP 429).",
            next: "Try again later, or against a copy of the server without the limit.",
          });
      } else if (!failure || !(failure.unsent || /^(aborted|too-|endless)/.test(failure.kind))) {
        return run;
      } else if (failure.kind === "refused" && this.latest && tries < REVIVAL.tries) {
        this.count--;
        await sleep(REVIVAL.everyMs, signal);
      } else {
        const cause = `The replay stopped: ${failure.detail}.`;
        const problem = { cause, next: nextStepFor(failure), stderr: run.stderr || undefined };
        throw new ReplaysStopped(problem, failure.kind === "refused");
      }
    }
  }

  #countCalls({ turns }: ReplayRun): void {
    for (const { value } of turns
      .filter(({ ending }) => ending !== "unsent")
      .flatMap(({ sent }) => sent)) {
      const tool = value.method === "tools/call" && stringAt(value, "params", "name");
      if (tool) this.calls.set(tool, (this.calls.get(tool) ?? 0) + 1);
    }
  }
}
