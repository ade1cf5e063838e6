// Runs a result's repro in a real shell, and holds what it prints against the result's evidence.
import { run } from "./command.js";

/** Times, random ids and signed state differ from run to run. */
const masked = (text) =>
  text
    .replaceAll("\r", "")
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}|eyJ[\w.-]+/gi, "ID")
    .replace(/\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+|\b\d{10,13}\b/g, "TIME")
    .replace(/\w{3}, \d\d \w{3} \d{4} [\d:]+ GMT/g, "TIME");

const bodyLines = (step) => step.lines ?? step.response?.body?.split(/\r?\n/) ?? [];
const headerLines = (step) => step.response?.headers.map((line) => line.join(": ")) ?? [];
const resultsIn = (lines) => lines.filter((line) => /"result":/.test(line)).length;

/** On stdio, the progress of an earlier request may arrive during a step. */
function ownLines(step) {
  const foreign = (line) =>
    line.includes("notifications/progress") && step.writes?.every((w) => !/progressToken/.test(w));
  return bodyLines(step).filter((line) => !/^id:/.test(line) && !foreign(line));
}

/**
 * What the evidence shows and the output of its repro does not: the status, the exit or the
 * silence, and the lines that hold the deciding bytes. Where none are marked, the whole last answer.
 */
export function missingFrom({ trial, marks = [] }, printed) {
  const last = trial.at(-1);
  const answers = trial.flatMap((step) => [...headerLines(step), ...bodyLines(step)]);
  const marked = marks.flatMap((mark) => answers.findLast((line) => line.includes(mark)) ?? []);
  const wanted = marked.length > 0 ? marked : ownLines(last);
  const missing = [];
  if (last.transport === "http") {
    wanted.push(last.response ? `HTTP/1.1 ${last.response.status}` : "curl: (");
  } else if (marked.length === 0) {
    if (last.exit !== undefined) wanted.push("The server has exited.");
    if (last.endsInput) wanted.push("The server was still running.");
    const lines = printed.split("\n").filter((line) => !line.includes('"id":"ready"'));
    if (resultsIn(lines) > resultsIn(answers)) missing.push("a request that gets no result");
  }
  // Of a long answer the evidence keeps only a part, which may end within a masked value.
  const parts = wanted.map((text) => masked(text).slice(0, last.omitted ? 200 : undefined));
  const output = masked(printed);
  return [...missing, ...parts.filter((text) => !output.includes(text))];
}

/** All that the repro prints. `token` is the one that the check was given. */
export async function runRepro({ repro }, token) {
  const env = { no_proxy: "*", MCP_TOKEN: token };
  const { stdout, stderr } = await run("sh", ["-s"], { input: repro, env });
  const printed = `${stdout}\n${stderr}`;
  return token ? printed.replaceAll(token, "REDACTED-1") : printed;
}
