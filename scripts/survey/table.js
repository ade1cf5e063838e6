// The survey's results as Markdown.
import { frameworkOf, versionOf } from "./packages.js";

const TRANSPORTS = { stdio: "stdio", http: "HTTP", sse: "HTTP+SSE" };
const COUNTED = ["pass", "warn"];
const HEAD = [
  ...["Package", "Version", "Framework", "Transport", "Revisions"],
  ...["Failures (failed/attempts)", "Pass", "Warn", "Calls"],
];

const line = (cells) => `| ${cells.join(" | ")} |`;

function row({ run, report: { server, results, summary, calls, problem } }) {
  const failures = results
    .filter(({ verdict }) => verdict === "fail")
    .map(({ check, attempts }) => `\`${check}\` ${attempts.failed}/${attempts.made}`);
  return line([
    `\`${run.name}\``,
    versionOf(run),
    frameworkOf(run),
    TRANSPORTS[run.transport],
    server?.revisions.join(", ") ?? "none",
    [...failures, ...(problem ? ["no whole verdict"] : [])].join(", ") || "none",
    ...COUNTED.map((verdict) => summary.verdicts[verdict]),
    run.calls === false ? "off" : calls.reduce((sum, { times }) => sum + times, 0),
  ]);
}

export const table = (outcomes) =>
  [line(HEAD), line(HEAD.map(() => "---")), ...outcomes.map(row)].join("\n");
