/** What a run is to do, and the results that it has so far. */
import { inOrder } from "../../order.ts";
import { oneResultPerCause } from "../judge/causes.ts";
import { appliesTo } from "../check.ts";
import { resultOf } from "../outcome.ts";
import type { Result } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import type { Rule } from "../rule.ts";
import { isExperiment, type Activity } from "../experiment.ts";
import type { CheckOptions, Progress } from "./options.ts";
import { sendTraffic, tryExperiment, type Tried } from "./attempts.ts";
import type { RevisionRun } from "./revision-run.ts";
import { withDoubts } from "./doubts.ts";
import { withOverlaps } from "./overlaps.ts";
import { pacingOf } from "./pacing.ts";
import type { Outbox } from "../../client/outbox.ts";
import { gravestFirst, schedule, suits } from "./schedule.ts";
import { select, type Selection } from "./selection.ts";
import type { Catalogue } from "../catalogue.ts";

export class CheckPlan {
  /** Where a check is both a rule and an experiment, the experiment speaks: it has a control. */
  readonly rules: readonly Rule[];
  readonly #activities: readonly Activity[];
  readonly #selection: Selection;
  readonly #tried: Tried[] = [];
  readonly #progress = { done: 0, total: 0 };

  constructor(
    private readonly catalogue: Catalogue,
    private readonly options: CheckOptions,
    private readonly outbox: Outbox,
  ) {
    outbox.onThrottled = () => this.#tell();
    const { named, skipped } = (this.#selection = select(catalogue.checks, options));
    this.rules = catalogue.rules.filter((rule) => named(rule.id) && !("run" in rule));
    // A rule judges whatever traffic there is, so it gets all that it would get in a whole run.
    const feedsRules = this.rules.some(({ id, party }) => party !== "client" && !skipped(id));
    this.#activities = catalogue.activities.filter(
      (activity) => feedsRules || (isExperiment(activity) && named(activity.id)),
    );
  }

  /** Resolves with the function that finishes the work on this revision. */
  start(revisionRun: RevisionRun): Promise<() => Promise<void>> {
    const activities = this.#activities.filter((activity) => suits(activity, revisionRun));
    this.#progress.total += activities.length;
    return schedule(
      revisionRun,
      gravestFirst(activities, this.catalogue.rules, revisionRun.revision),
      this.#perform,
    );
  }

  /** What can be checked of a server that has not let us in. */
  async runWithoutSession(revisionRun: RevisionRun): Promise<void> {
    const { greeting } = revisionRun.session;
    const locked = greeting && refusalIn(greeting.exchange) === "credentials";
    for (const activity of this.#activities.filter((each) => suits(each, revisionRun))) {
      const greets = isExperiment(activity) && activity.evenIfRefused;
      if (!greets && !(locked && activity.session === "none")) continue;
      this.#progress.total++;
      await this.#perform(revisionRun, activity);
    }
  }

  /** `judged` are the rules' results. A program that never answered as a server has broken none. */
  results(judged: Result[], answered: boolean): Result[] {
    const { named, skipped } = this.#selection;
    const seesRefusals = new Set(this.rules.filter((r) => r.seesRefusals).map(({ id }) => id));
    const ruled = judged.filter(
      ({ check, verdict }) => answered || (seesRefusals.has(check) && verdict !== "skip"),
    );
    const experiments = this.catalogue.activities.filter(isExperiment);
    const all = withDoubts(experiments, this.#tried, ruled, this.options.repeat !== undefined)
      .filter(({ check }) => named(check))
      .map((result) => (skipped(result.check) ? leftOut(result) : result))
      .sort((a, b) => inOrder(a.check, b.check) || (a.revision < b.revision ? 1 : -1));
    return oneResultPerCause(all, withOverlaps(this.catalogue.checks, this.#tried, ruled));
  }

  notes(): string[] {
    const { only } = this.options;
    return only ? [`Only ${only.join(", ")} was checked.`] : [];
  }

  #tell(news?: Partial<Progress>): void {
    const { done, total } = this.#progress;
    this.options.onProgress?.({ done, total, pacing: pacingOf(this.outbox, done, total), ...news });
  }

  readonly #perform = async (revisionRun: RevisionRun, activity: Activity): Promise<void> => {
    const { named, skipped } = this.#selection;
    let result: Result | undefined;
    if (!isExperiment(activity)) await sendTraffic(revisionRun, activity);
    else if (skipped(activity.id) && appliesTo(activity, revisionRun.revision)) {
      result = resultOf(activity, revisionRun.revision, { kind: "skipped", message: "" });
      this.#tried.push({ result, transient: false });
    } else if (named(activity.id) || !activity.timed) {
      const tried = await tryExperiment(revisionRun, activity);
      this.#tried.push(tried);
      if (named(activity.id)) result = tried.result;
    }
    this.#progress.done++;
    const { revision } = revisionRun;
    this.#tell({ revision, check: result?.check, result });
  };
}

function leftOut({ check, title, party, revision, clause }: Result): Result {
  return {
    ...{ check, title, party, revision, clause },
    verdict: "skip",
    message: "It was left out on request.",
    unlock: "leave out --skip",
    attempts: { made: 0, failed: 0 },
    evidence: {},
  };
}
