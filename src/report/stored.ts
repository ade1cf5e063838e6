import { WitnessError } from "../errors.ts";
import { MIB, readText } from "../files.ts";
import type { Report } from "../results/report.ts";
import { at, brief } from "../wire/json.ts";

/** Just under the longest string that Node can hold. */
const MAX_REPORT_BYTES = 500 * MIB;

const NEXT = "Give a report that was written with --format json, or with --output FILE.json.";

const LOOKALIKES = [
  [/^\s*\{\s*"kind":\s*"mcp-witness-capture"/, "a capture"],
  [/^\s*\{\s*"log":/, "a HAR file"],
] as const;

/** Reads a report that `--format json` wrote. */
export async function readReport(path: string): Promise<Report> {
  const text = readText(path, MAX_REPORT_BYTES);
  for (const [start, kind] of LOOKALIKES) {
    if (!start.test(text)) continue;
    throw new WitnessError(
      `${path} is ${kind}, not a report.`,
      `Make a report of it with: mcp-witness judge ${path} --output report.json`,
    );
  }
  const [{ JsonFile }, { reportSchema }] = await Promise.all([
    import("../wire/json-file.ts"),
    import("../results/report.ts"),
  ]);
  const file = new JsonFile(path, text, NEXT);
  const { value } = file;
  const format = at(value, "format");
  if (format === undefined || at(value, "results") === undefined) {
    throw new WitnessError(`${path} is not a report of mcp-witness.`, NEXT);
  }
  if (format !== 1) {
    throw new WitnessError(
      `${path} has format ${brief(format)}, and this version reads format 1.`,
      "Read it with the version of mcp-witness that wrote it.",
    );
  }
  file.validated(reportSchema);
  // The value itself, since members that a later version added should survive.
  return value as Report;
}
