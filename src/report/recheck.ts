/** The command that runs one check again. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { word } from "../script/shell/words.ts";
import { NAME } from "../version.ts";

/** It exits with 1 while the fault is there. Only `check` can run a check by itself. */
export function recheckCommand(report: Report, result: Result): string | undefined {
  const { check, verdict, server, evidence } = result;
  const run = report.fleet?.servers.find(({ name }) => name === server) ?? report;
  const { target, flags = [] } = run;
  if (report.command !== "check" || !target || target.kind === "file") return undefined;
  const words = [NAME, "check", "--only", check, ...flags];
  if (verdict === "warn" || verdict === "advisory") words.push("--fail-on", verdict);
  if (evidence.seed !== undefined && !flags.includes("--seed"))
    words.push("--seed", String(evidence.seed));
  if (target.kind === "http") words.push(target.url);
  else words.push(...(target.cwd ? ["--cwd", target.cwd] : []), "--", ...target.command);
  return words.map((text) => word(text)).join(" ");
}
