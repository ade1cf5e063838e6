/** Finds each smallest set of differences that makes the session fail, until it works. */
import { reduce, repeatsFor } from "../../client/reducer.ts";
import type { Attempts, Result } from "../../results/result.ts";
import { sessionClauses } from "../../checks/sessions/clauses.ts";
import type { Revision } from "../../spec/revisions.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { SessionVariants } from "./variants.ts";
import { clientBreaches } from "../read/breaches.ts";
import { lineage, type Difference } from "./difference.ts";
import type { ReplayRun } from "../play/play.ts";
import type { Replays } from "../play/replays.ts";
import { sameSymptom, type Symptom } from "../outcome/symptom.ts";

export interface ReducedFailure {
  differences: Difference[];
  /** Leaving out any one of them was seen to work. */
  minimal: boolean;
  symptom: Symptom;
  /** The by-hand exchange with just these differences. */
  trial: ReplayRun;
  attempts: Attempts;
  /** The by-hand exchange, if it ever worked. */
  control?: ReplayRun;
  controlAttempts: Attempts;
}

/** What a ruling on a cause needs to know besides it. */
export interface Background {
  revision: Revision;
  /** What the file shows. */
  recorded?: Symptom;
  /** What the server declared in the file. */
  capabilities?: JsonObject;
}

export interface ReducedFailures {
  causes: ReducedFailure[];
  /** The client's own session works once the causes are taken out of it. */
  repaired: boolean;
}

const MOST_CAUSES = 4;
const REDUCTION_BUDGET = 600;
/** The attempts from which the rate of a flaky failure is estimated. */
const SAMPLE = 20;
const LEAST_REPEATS = 8;

/** A server that trips over a second header's case or spelling will trip over the others too. */
function mended(
  differences: Difference[],
  cause: ReducedFailure,
  earlier: ReducedFailure[],
): Difference[] {
  const keys = cause.differences.map(({ key }) => key);
  const kinds = cause.differences
    .map(({ kind }) => kind)
    .filter((kind) => ["header-case", "key-order", "spelling"].includes(kind))
    .filter((kind) => earlier.some((other) => other.differences.some((one) => one.kind === kind)));
  return differences.filter(
    (one) => !kinds.includes(one.kind) && !lineage(one).some(({ key }) => keys.includes(key)),
  );
}

export class Reducer {
  /** The client's MUSTs that the real client broke. A variant that breaks another proves nothing. */
  readonly #broken: Set<string>;

  constructor(
    private readonly replays: Replays,
    private readonly variants: SessionVariants,
    broken: Iterable<string>,
    private readonly repeat?: number,
  ) {
    this.#broken = new Set(broken);
  }

  /** Undefined when the by-hand exchange turns out to fail in the same way, now and then. */
  async diagnose(differences: Difference[], seen: ReplayRun): Promise<ReducedFailures | undefined> {
    for (const { result } of clientBreaches(seen)) this.#broken.add(result.check);
    const causes: ReducedFailure[] = [];
    let [rest, symptom] = [differences, seen.symptom];
    while (symptom && causes.length < MOST_CAUSES) {
      const cause = await this.#isolate(rest, symptom);
      if (!cause) return causes.length > 0 ? { causes, repaired: false } : undefined;
      rest = mended(rest, cause, causes);
      causes.push(cause);
      const runs = await this.#runs(rest, repeatsFor(cause.attempts), false);
      const failing = runs.find((run) => run.symptom);
      if (failing && !this.#isFair(failing)) return { causes, repaired: false };
      symptom = failing?.symptom;
    }
    return { causes, repaired: !symptom };
  }

  /** First as if the failure were certain, and again with repeats if the runs say otherwise. */
  async #isolate(differences: Difference[], symptom: Symptom): Promise<ReducedFailure | undefined> {
    const steady =
      (await this.#tally(differences, symptom, 1)).failed === this.#history(differences).length;
    const sure = steady && (await this.#reduced(differences, symptom, 1));
    if (sure && sure.attempts.failed === sure.attempts.made && sure.minimal) return sure;
    if (steady && !sure) return undefined;
    // A shorter session meets a flaky failure less often, so its own rate is the one to go by.
    const suspects = sure ? sure.differences : differences;
    const rate = await this.#tally(suspects, symptom, Math.max(SAMPLE, this.repeat ?? 0));
    return this.#reduced(suspects, symptom, Math.max(LEAST_REPEATS, repeatsFor(rate)));
  }

  async #reduced(
    all: Difference[],
    symptom: Symptom,
    repeats: number,
  ): Promise<ReducedFailure | undefined> {
    const fails = async (subset: Difference[]) => {
      const known = this.#history(subset);
      if (known.some((run) => this.#shows(run, symptom))) return true;
      if (known.length >= repeats) return false;
      return this.#shows(
        await this.replays.run(this.variants.stepsWith(subset), symptom.kind === "silence"),
        symptom,
      );
    };
    // A replay with a pause is slow, so pauses get the chance to be the whole cause.
    const pauses = all.filter(({ kind }) => kind === "pause");
    const suspects = pauses.length > 0 && (await fails(pauses)) ? pauses : all;
    const { kept, minimal } = await reduce(suspects, fails, { repeats, budget: REDUCTION_BUDGET });

    const cheap = this.replays.quick && pauses.length === 0 && symptom.kind !== "silence";
    const times = Math.max(
      this.repeat ?? (cheap ? 5 : 3),
      repeats > 1 ? Math.max(SAMPLE, repeats) : 0,
    );
    // Blaming a difference for what also happens without it is the worse mistake.
    const controlAttempts = await this.#tally([], symptom, Math.max(times, 2 * repeats), false);
    if (controlAttempts.failed > 0) return undefined;
    // Only the whole deadline shows that an answer is missing, and not just late.
    if (symptom.kind === "silence") await this.replays.run(this.variants.stepsWith(kept));
    const trial = this.#history(kept).findLast((run) => this.#shows(run, symptom));
    if (!trial || (symptom.kind === "silence" && trial !== this.#history(kept).at(-1)))
      return undefined;
    const attempts = await this.#tally(kept, symptom, times);
    const control = this.#history([]).find((run) => !run.symptom);
    const sound = minimal && (repeats > 1 || (await this.#allNeeded(kept, symptom)));
    return {
      differences: kept,
      minimal: sound,
      symptom: trial.symptom ?? symptom,
      trial,
      attempts,
      control,
      controlAttempts,
    };
  }

  /** One lucky run can make a difference look needed. */
  async #allNeeded(kept: Difference[], symptom: Symptom): Promise<boolean> {
    for (const at of kept.length > 1 ? kept.keys() : []) {
      if ((await this.#tally(kept.toSpliced(at, 1), symptom, 3)).failed > 0) return false;
    }
    return true;
  }

  #history(differences: Difference[]): ReplayRun[] {
    return this.replays.runsOf(this.variants.stepsWith(differences));
  }

  async #runs(differences: Difference[], least: number, shortWait: boolean): Promise<ReplayRun[]> {
    const runs = this.#history(differences);
    while (runs.length < least)
      await this.replays.run(this.variants.stepsWith(differences), shortWait);
    return runs;
  }

  async #tally(
    differences: Difference[],
    symptom: Symptom,
    least: number,
    shortWait = symptom.kind === "silence",
  ): Promise<Attempts> {
    const runs = await this.#runs(differences, least, shortWait);
    return {
      made: runs.length,
      failed: runs.filter((run) => sameSymptom(run.symptom, symptom)).length,
    };
  }

  #shows(run: ReplayRun, symptom: Symptom): boolean {
    return sameSymptom(run.symptom, symptom) && this.#isFair(run);
  }

  #isFair(run: ReplayRun): boolean {
    const own = this.#history([]).flatMap((control, at) =>
      at === 0 ? clientBreaches(control) : [],
    );
    // No variant loses a session id unless the client did, even where the rules could not tell.
    const excused = ({ check, clause }: Result) =>
      this.#broken.has(check) ||
      clause.id === sessionClauses.idSent.id ||
      own.some(({ result }) => result.check === check);
    return clientBreaches(run).every(({ result }) => result.verdict !== "fail" || excused(result));
  }
}
