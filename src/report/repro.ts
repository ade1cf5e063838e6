import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { reproOf } from "../script/shell/repro.ts";

/** Adds a repro to each result that has a trial and is no pass. */
export function withRepros(report: Report): Report {
  const targets = new Map(report.fleet?.servers.map(({ name, target }) => [name, target]));
  const add = (result: Result): Result => {
    const { evidence, verdict, server, attempts } = result;
    // In a probe we were the server, and no command makes the client send its bytes again.
    if (report.command === "probe" || verdict === "pass") return result;
    if (evidence.repro !== undefined || !evidence.trial) return result;
    const repro = reproOf(
      evidence.trial,
      server === undefined ? report.target : targets.get(server),
      {
        tries: attempts.failed < attempts.made ? attempts.made : 1,
        control: evidence.control,
        marks: evidence.marks,
        burst: evidence.burst,
        together: evidence.together,
      },
    );
    return repro ? { ...result, evidence: { ...evidence, repro } } : result;
  };
  return { ...report, results: report.results.map(add) };
}
