/** The runs of the client against one recorded session, from the first playback to the controls. */
import { createHash } from "node:crypto";
import { judge } from "../../api/judge.ts";
import type { Frame } from "../../capture/frames.ts";
import { captureHeader } from "../../capture/writer.ts";
import type { Attempts, Result } from "../../results/result.ts";
import type { ReducibleSession } from "./answer-features.ts";
import { runPlayback, type ClientRun, type RunSettings } from "./client-run.ts";
import { descendantsOf, without, type Feature, type FeatureAmounts } from "./feature.ts";
import type { PlaybackScript } from "./playback.ts";
import type { RecordedAnswer } from "./recorded.ts";
import { reduceAnswers, threshold, type Suspect } from "./reduce-answers.ts";
import { likenessOf, type Likeness } from "./same-failure.ts";

export interface PlayedRun extends ClientRun {
  script: PlaybackScript;
  likeness: Likeness;
  /** What the rules find against the server in this run. */
  breaches: Result[];
}

/** A feature without which the client gets past the failure. */
export interface Cause {
  answer: RecordedAnswer;
  feature: Feature;
  /** It takes this many of the feature's entries. */
  count?: number;
  /** It takes this much of the feature. */
  limit?: { fails: number; works: number };
  /** The smallest answers without it. */
  lacking: PlayedRun;
}

export interface TrialOutcome {
  smallest: PlayedRun;
  /** What the rules find in answers that were cut short, once those have a response. */
  completedBreaches: Result[];
  causes: Cause[];
  /** A run that lacks the first cause, in which the client got past the failure. */
  control?: PlayedRun;
  /** The recorded answers with every such cause removed. */
  mended?: PlayedRun;
  /** How often the smallest answers brought the failure, and how often the control did. */
  attempts: Attempts;
  controlAttempts: Attempts;
}

/** The most runs spent on reducing. Past it, the smallest failing answers so far stand. */
const MOST_RUNS = 150;
/** Once the client's pace is known, a silence this many times its longest counts as a hang. */
const HANG = { timesUsual: 5, leastMs: 2000 };

export const gotPast = ({ likeness }: PlayedRun) => likeness === "works" || likeness === "further";

export async function serverBreachesIn(frames: Frame[]): Promise<Result[]> {
  const recording = { header: captureHeader("record"), frames };
  const { results } = await judge(recording, { parties: ["server", "intermediary"] });
  return results.filter(({ verdict }) => verdict === "fail" || verdict === "warn");
}

export class ClientTrial {
  runs = 0;
  readonly #played = new Map<string, PlayedRun>();
  #original: PlayedRun | undefined;
  /** What the rules find before anything is reduced. */
  #unreduced: Result[] = [];
  /** The longest silence in any run in which the client worked. */
  #usualSilenceMs: number | undefined;

  constructor(
    private readonly session: ReducibleSession,
    private readonly path: string,
    private readonly settings: RunSettings,
    private readonly onRun: () => void,
  ) {}

  /** The client against the answers as they were recorded. All later runs are compared with this. */
  async original(): Promise<PlayedRun> {
    return (this.#original ??= await this.#play(new Map()));
  }

  async reduce(repeat: number): Promise<TrialOutcome> {
    const start = await this.#start();
    const reduced = await reduceAnswers(this.session.features, start, this.#fails);
    let { selection } = reduced;
    const causes: Cause[] = [];
    for (const suspect of reduced.suspects) {
      const cause = await this.#causeAmong(suspect, selection);
      if (!cause || causes.some(({ feature }) => feature === cause.feature)) continue;
      cause.limit = await threshold(cause.feature, selection, this.#fails);
      if (cause.limit) selection = new Map(selection).set(cause.feature, cause.limit.fails);
      causes.push(cause);
    }

    const smallest = await this.#play(selection);
    const [first] = causes;
    const mended = first && (await this.#play(this.#mending(first, reduced.suspects)));
    const control = [first?.lacking, mended].find((run) => run && gotPast(run));
    const attempts = { made: 1, failed: 1 };
    const controlAttempts = { made: control ? 1 : 0, failed: 0 };
    while (control && attempts.made < repeat) {
      attempts.made++;
      controlAttempts.made++;
      if ((await this.#run(smallest.script)).likeness === "same") attempts.failed++;
      if (!gotPast(await this.#run(control.script))) controlAttempts.failed++;
    }
    const completedBreaches = start.size > 0 ? this.#unreduced : [];
    return { smallest, completedBreaches, causes, control, mended, attempts, controlAttempts };
  }

  /** Where the client left before a response, it may fail just the same with one. Rules can then judge the rest. */
  async #start(): Promise<FeatureAmounts> {
    const lacks = descendantsOf(this.session.features).filter(({ cutShort }) => cutShort);
    const completed = without(new Map(), lacks);
    const run = await this.#play(completed);
    const holds = run.likeness === "same";
    this.#unreduced = (holds ? run : await this.original()).breaches;
    return holds ? completed : new Map();
  }

  /** A reduction must not bring in a fault that the server did not make. */
  readonly #fails = async (selection: FeatureAmounts): Promise<boolean> => {
    if (this.runs >= MOST_RUNS) return false;
    const { likeness, breaches } = await this.#play(selection);
    const known = this.#unreduced.map(({ check }) => check);
    return (
      likeness === "same" &&
      breaches.every(({ verdict, check }) => verdict !== "fail" || known.includes(check))
    );
  };

  /** The innermost feature of a branch whose removal gets the client past the failure. */
  async #causeAmong(
    { chain, crowd }: Suspect,
    selection: FeatureAmounts,
  ): Promise<Cause | undefined> {
    const answer = chain[0] && this.session.answerOf.get(chain[0]);
    const innermost = chain.at(-1);
    if (!answer || !innermost) return undefined;
    if (crowd) {
      const lacking = await this.#play(without(selection, crowd.slice(-1)));
      return { answer, feature: innermost, count: crowd.length, lacking };
    }
    let changed: Cause | undefined;
    for (const feature of chain.filter(({ kind }) => kind !== "group").reverse()) {
      const lacking = await this.#play(without(selection, [feature]));
      if (gotPast(lacking)) return changed ?? { answer, feature, lacking };
      if (lacking.likeness !== "other") continue;
      // The client may miss something else in so small an answer, so the recorded one decides.
      const cause = { answer, feature, lacking };
      if (gotPast(await this.#play(this.#mending(cause, [])))) changed ??= cause;
      if (changed) break;
    }
    return changed;
  }

  /** All that was recorded, but for a cause and its like. */
  #mending({ feature, count }: Cause, suspects: Suspect[]): FeatureAmounts {
    if (count !== undefined) {
      const crowd = suspects.find(({ chain }) => chain.at(-1) === feature)?.crowd ?? [];
      const kept = new Set(crowd.slice(0, -1));
      return without(
        new Map(),
        feature.children.filter((child) => !kept.has(child)),
      );
    }
    const isAlike = (other: Feature) =>
      other.sameAs !== undefined && other.sameAs === feature.sameAs;
    return without(new Map(), [feature, ...descendantsOf(this.session.features).filter(isAlike)]);
  }

  /** Selections that come to the same bytes share one run. */
  async #play(selection: FeatureAmounts): Promise<PlayedRun> {
    const script = this.session.write(selection);
    const key = createHash("sha256").update(JSON.stringify(script)).digest("hex");
    const run = this.#played.get(key) ?? (await this.#run(script, this.#quickHangMs()));
    this.#played.set(key, run);
    return run;
  }

  /** This spares time while reducing. The repeats at the end wait in full. */
  #quickHangMs(): number {
    const { hangMs } = this.settings;
    if (this.#original?.failure?.by !== "hang" || this.#usualSilenceMs === undefined) return hangMs;
    return Math.min(hangMs, Math.max(HANG.leastMs, HANG.timesUsual * this.#usualSilenceMs));
  }

  async #run(script: PlaybackScript, hangMs = this.settings.hangMs): Promise<PlayedRun> {
    this.runs++;
    this.onRun();
    const run = await runPlayback(script, this.path, { ...this.settings, hangMs });
    if (!run.failure)
      this.#usualSilenceMs = Math.max(this.#usualSilenceMs ?? 0, run.longestSilenceMs);
    const served = script.answers.flatMap(({ parts }) => parts.map(({ text }) => text)).join("\n");
    const likeness = likenessOf(run, this.#original ?? run, served);
    return { ...run, script, likeness, breaches: await serverBreachesIn(run.frames) };
  }
}
