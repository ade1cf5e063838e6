import { CATALOGUE } from "../checks/index.ts";
import type { Target } from "../client/target.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import { runChecks } from "../engine/runner/run.ts";
import { withRepros } from "../report/repro.ts";
import type { Report } from "../results/report.ts";

/**
 * Checks a server. It rejects only for wrong usage: a server that cannot be reached, or a run that
 * is aborted, gives a report with a `problem`.
 */
export async function check(target: Target | string, options: CheckOptions = {}): Promise<Report> {
  return withRepros(await runChecks(CATALOGUE, target, options));
}
