/** Tells the failure that is on trial from any other that a reduced answer may cause. */
import type { ClientRun } from "./client-run.ts";
import { labelOf, sessionIn } from "./recorded.ts";

/** `further` is a failure that comes only after the client has got past the place of the first. */
export type Likeness = "works" | "same" | "further" | "other";

/** Lines of a stack trace, and the source that a runtime quotes, vary with the path that led to an error. */
const TRACE_LINE = /^[\s|]*(at |File "|file:\/\/|node:)/;
/** A client sends these whether or not it is getting anywhere. */
const NO_PROGRESS = /^(GET|DELETE|OPTIONS|reply|ping|notifications\/cancelled)$/;

/** Words with digits in them are times, ports and ids, and do not count. */
export function wordsIn(text: string): Set<string> {
  const lines = text.split("\n").filter((line) => !TRACE_LINE.test(line));
  const unsteady = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\S*[/\\]mcp-witness-\S+/gi;
  const words =
    lines
      .join("\n")
      .replace(unsteady, "")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [];
  return new Set(words.filter((word) => word.length > 2 && !/\d/.test(word)));
}

export function stepsIn({ frames }: Pick<ClientRun, "frames">): string[] {
  const labels = sessionIn(frames).answers.map(labelOf);
  return [...new Set(labels)].filter((label) => !NO_PROGRESS.test(label));
}

/** `served` is what the client was given in this run. It may quote that without failing differently. */
export function likenessOf(run: ClientRun, original: ClientRun, served: string): Likeness {
  if (!run.failure) return "works";
  const [now, before, quotable] = [wordsIn(run.output), wordsIn(original.output), wordsIn(served)];
  const fresh = [...now].filter((word) => !before.has(word) && !quotable.has(word));
  const alike = run.failure.how === original.failure?.how && fresh.length <= 1;
  if (
    alike &&
    before.size > 0 &&
    [...before].every((word) => now.has(word)) &&
    run.failure.by !== "hang"
  )
    return "same";
  const earlier = stepsIn(original);
  if (stepsIn(run).some((step) => !earlier.includes(step))) return "further";
  return alike ? "same" : "other";
}

/** The line of the client's output that most likely says what went wrong. */
export function complaintIn(output: string): string | undefined {
  const lines = output.split("\n").filter((line) => /\p{L}/u.test(line) && !TRACE_LINE.test(line));
  const isPython = output.includes("Traceback (most recent call last)");
  const named = (isPython ? lines.toReversed() : lines).find((line) =>
    /^[\s|]*[\w.$]*(Error|Exception)\b[^:]{0,40}:/.test(line),
  );
  const line =
    named ??
    lines.findLast((each) => /error|fail|invalid|cannot|unsupported|refus/i.test(each)) ??
    lines.at(-1);
  return line?.replace(/^[\s|]+/, "").trim();
}
