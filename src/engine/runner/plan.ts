/** What a run is to do, and the results that it has so far. */
import { oneResultPerCause } from "../judge/causes.ts";
import { appliesTo, resultOf } from "../check.ts";
import type { Result } from "../../results/result.ts";
import { refusalIn } from "../../capture/refusals.ts";
import type { Rule } from "../rule.ts";
import { isExperiment, type Activity } from "../experiment.ts";
import type { CheckOptions } from "./options.ts";
import { sendTraffic, tryExperiment, type Tried } from "./attempts.ts";
import type { Bench, Run } from "./bench.ts";
import { withOverlaps } from "./overlaps.ts";
import { schedule, suits } from "./schedule.ts";
import { select, type Selection } from "./selection.ts";
import type { Catalogue } from "../catalogue.ts";

export class Plan {
  /** Where a check is both a rule and an experiment, the experiment speaks: it has a control. */
  readonly rules: readonly Rule[];
  readonly #activities: readonly Activity[];
  readonly #selection: Selection;
  readonly #tried: Tried[] = [];
  readonly #progress = { done: 0, total: 0 };

  constructor(
    private readonly catalogue: Catalogue,
    private readonly options: CheckOptions,
  ) {
    const { named, skipped } = (this.#selection = select(catalogue.checks, options));
    this.rules = catalogue.rules.filter((rule) => named(rule.id) && !("run" in rule));
    // A rule judges whatever traffic there is, so it gets all that it would get in a whole run.
    const feedsRules = this.rules.some(({ id, party }) => party !== "client" && !skipped(id));
    this.#activities = catalogue.activities.filter(
      (activity) => feedsRules || (isExperiment(activity) && named(activity.id)),
    );
  }

  /** Resolves with the function that finishes the work on this bench. */
  start(bench: Bench): Promise<() => Promise<void>> {
    const activities = this.#activities.filter((activity) => suits(activity, bench));
    this.#progress.total += activities.length;
    return schedule(bench, activities, this.#perform);
  }

  /** What can be checked of a server that has not let us in. */
  async atTheDoor(bench: Bench): Promise<void> {
    const { greeting } = bench.session;
    const locked = greeting && refusalIn(greeting.exchange) === "credentials";
    for (const activity of this.#activities.filter((each) => suits(each, bench))) {
      const greets = isExperiment(activity) && activity.evenIfRefused;
      if (!greets && !(locked && activity.session === "none")) continue;
      this.#progress.total++;
      await this.#perform(bench, activity);
    }
  }

  /** `judged` are the rules' results. A program that never answered as a server has broken none. */
  results(judged: Result[], answered: boolean): Result[] {
    const { named, skipped } = this.#selection;
    const seesRefusals = new Set(this.rules.filter((r) => r.seesRefusals).map(({ id }) => id));
    const plainest = this.catalogue.activities
      .filter(isExperiment)
      .find(({ measuresFlakiness }) => measuresFlakiness);
    const flaky = this.#tried.some(
      ({ result }) => result.check === plainest?.id && result.attempts.failed,
    );
    const tried = this.#tried.map(({ result, transient }) =>
      transient && result.check !== plainest?.id && (flaky || this.options.repeat === undefined)
        ? unsure(result)
        : result,
    );
    const ruled = judged.filter(
      ({ check, verdict }) => answered || (seesRefusals.has(check) && verdict !== "skip"),
    );
    const all = [...tried, ...ruled]
      .filter(({ check }) => named(check))
      .map((result) => (skipped(result.check) ? leftOut(result) : result))
      .sort((a, b) => a.check.localeCompare(b.check, "en") || (a.revision < b.revision ? 1 : -1));
    return oneResultPerCause(all, withOverlaps(this.catalogue.checks, this.#tried, ruled));
  }

  notes({ dialer }: Run): string[] {
    const { only } = this.options;
    const seconds = Math.ceil(dialer.backoff.waitedMs / 1000);
    return [
      ...(only ? [`Only ${only.join(", ")} was checked.`] : []),
      ...(seconds > 0 ? [`The server throttled us, and we waited ${seconds} s for it.`] : []),
    ];
  }

  readonly #perform = async (bench: Bench, activity: Activity): Promise<void> => {
    const { named, skipped } = this.#selection;
    let result: Result | undefined;
    if (!isExperiment(activity)) await sendTraffic(bench, activity);
    else if (skipped(activity.id) && appliesTo(activity, bench.revision)) {
      result = resultOf(activity, bench.revision, { kind: "skipped", message: "" });
      this.#tried.push({ result, transient: false });
    } else if (named(activity.id) || !activity.timed) {
      const tried = await tryExperiment(bench, activity);
      this.#tried.push(tried);
      if (named(activity.id)) result = tried.result;
    }
    this.#progress.done++;
    const { revision } = bench;
    this.options.onProgress?.({ ...this.#progress, revision, check: result?.check, result });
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

function unsure(result: Result): Result {
  const message = `${result.message} It did so only now and then, so the cause may be another; --repeat N measures that.`;
  return { ...result, verdict: "inconclusive", message, fix: undefined };
}
