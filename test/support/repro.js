// Runs a result's repro in a real shell, and holds what it prints against the result's evidence.
import { run } from "./command.js";

/** Times, random ids and counters differ from run to run. */
const masked = (text) =>
  text
    .replaceAll("\r", "")
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}/gi, "ID")
    .replace(/\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+|\b\d{10,13}\b/g, "TIME")
    .replace(/\w{3}, \d\d \w{3} \d{4} [\d:]+ GMT/g, "TIME");

const answerOf = (step) =>
  step.transport === "stdio"
    ? step.lines.join("\n")
    : [...(step.response?.headers ?? []).map((line) => line.join(": ")), step.response?.body].join(
        "\n",
      );

const count = (text) => text.match(/"(result|error)":/g)?.length ?? 0;

/** What the evidence shows and the output of its repro does not. Empty if the fault came back. */
export function missingFrom({ trial, marks = [] }, printed) {
  const output = masked(printed);
  const last = trial.at(-1);
  const wanted = marks.filter((mark) => trial.some((step) => answerOf(step).includes(mark)));
  const missing = [];
  if (last.transport === "stdio") {
    wanted.push(...last.lines);
    if (last.exit !== undefined) wanted.push("The server has exited.");
    const answers = count(printed.replace(/^.*"id":"ready".*$/m, ""));
    const recorded = count(trial.map(answerOf).join("\n"));
    if (answers !== recorded) missing.push(`${recorded} answers, not ${answers}`);
  } else if (last.response) {
    const lines = (last.response.body ?? "").split("\n").filter((line) => !/^id:/.test(line));
    wanted.push(`HTTP/1.1 ${last.response.status}`, ...lines);
  } else wanted.push("curl: (");
  // A long answer is stored with a gap, so only its start can be compared.
  const starts = wanted.map((text) => masked(text).slice(0, last.omitted ? 200 : undefined));
  return [...missing, ...starts.filter((text) => !output.includes(text))];
}

export async function runRepro({ repro }, env) {
  const { stdout, stderr } = await run("sh", ["-s"], {
    input: repro,
    env: { no_proxy: "*", ...env },
  });
  return `${stdout}\n${stderr}`;
}
