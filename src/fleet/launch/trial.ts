/** A server's check, with a start in its host's way before it. */
import { CHECKS } from "../../checks/index.ts";
import { launchChecks } from "../../checks/launch/as-its-host.ts";
import { DEFAULT_START_TIMEOUT_MS, sleep } from "../../client/link.ts";
import type { CheckOptions } from "../../engine/runner/options.ts";
import { select } from "../../engine/runner/selection.ts";
import type { Report } from "../../results/report.ts";
import { summarize } from "../../results/summary.ts";
import { isRevision } from "../../spec/revisions.ts";
import { LaunchTrial, type HostLaunch } from "./diagnosis.ts";
import { launchResults } from "./results.ts";

/** After this long the check starts too, so that a command that hangs is waited for only once. */
const HEAD_START_MS = 3000;

export async function withLaunchTrial(
  launch: HostLaunch,
  options: CheckOptions & { signal: AbortSignal },
  check: () => Promise<Report>,
): Promise<Report> {
  const { named, skipped } = select(CHECKS, options);
  const wanted = (id: string) => named(id) && !skipped(id);
  if (!Object.values(launchChecks).some(({ id }) => wanted(id))) return check();

  const over = new AbortController();
  const signal = AbortSignal.any([options.signal, over.signal]);
  const trial = new LaunchTrial(launch, options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS, signal);
  try {
    await Promise.race([trial.first, sleep(HEAD_START_MS, signal)]);
    const report = await check();
    // The check is the control: a command that does not start from the terminal shows nothing here.
    const revision = report.server?.revisions.find(isRevision);
    if (!revision) return report;
    const diagnosis = await trial.diagnose();
    if (signal.aborted) return report;
    const found = await launchResults(launch, diagnosis, revision, options.secrets ?? []);
    const results = [...report.results, ...found.filter((result) => wanted(result.check))];
    return { ...report, results, summary: summarize(results) };
  } finally {
    over.abort();
    await trial.first;
  }
}
