/** The command that runs one check again. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { ReportTarget } from "../results/run.ts";
import { word } from "../script/shell/words.ts";
import { NAME } from "../version.ts";

/** A server from a config is named through it, since the config holds its variables and its host. */
function placeWords(report: Report, server: string | undefined, target: ReportTarget | undefined) {
  if (server !== undefined && report.target?.kind === "file")
    return ["--config", report.target.path, "--server", server];
  if (target?.kind === "http") return [target.url];
  if (target?.kind !== "stdio") return undefined;
  return [...(target.cwd ? ["--cwd", target.cwd] : []), "--", ...target.command];
}

/** It exits with 1 while the fault is there. Only `check` can run a check by itself. */
export function recheckCommand(report: Report, result: Result): string | undefined {
  const { check, verdict, server, evidence } = result;
  const run = report.fleet?.servers.find(({ name }) => name === server) ?? report;
  const { target, flags = [] } = run;
  const place = placeWords(report, server, target);
  if (report.command !== "check" || !place) return undefined;
  const words = [NAME, "check", "--only", check, ...flags];
  if (verdict === "warn" || verdict === "advisory") words.push("--fail-on", verdict);
  if (evidence.seed !== undefined && !flags.includes("--seed"))
    words.push("--seed", String(evidence.seed));
  return [...words, ...place].map((text) => word(text)).join(" ");
}
