/** The options of every command that ends in a report, and the writing of it. */
import { Option, type Command } from "commander";
import { WitnessError, type ExitCode } from "../errors.ts";
import { jsonPieces } from "../printable.ts";
import type { Report } from "../results/report.ts";
import { exitCodeOf } from "../results/summary.ts";
import { FAIL_ON, withBaseline, type GateOptions } from "../report/baseline.ts";
import { FORMATS, renderReport, type Format } from "../report/formats.ts";
import { withQuotes } from "../report/quotes.ts";
import { withRepros } from "../report/repro.ts";
import { withSdkFaults } from "../report/sdks.ts";
import { resolveSpecDir } from "../spec/copy.ts";
import {
  addDestinationOptions,
  assertApart,
  assertWritable,
  destinationsOf,
  writeAll,
  type DestinationFlags,
} from "./destinations.ts";

export interface ReportFlags extends DestinationFlags<Format>, GateOptions {
  specDir?: string;
  verbose?: boolean;
}

async function assertBaseline({ baseline, updateBaseline }: ReportFlags): Promise<void> {
  if (baseline === undefined) {
    if (!updateBaseline) return;
    throw new WitnessError(
      "--update-baseline has no file to write.",
      "Name it with --baseline FILE.",
    );
  }
  if (updateBaseline) assertWritable(baseline);
  const { assertUsableBaseline } = await import("../api/known-checks.ts");
  assertUsableBaseline(baseline, updateBaseline);
}

/** Whatever is wrong with these options is refused before the command's action runs. */
export function addReportOptions(command: Command): Command {
  const failOn = new Option("--fail-on <verdict>", "the mildest verdict that exits with 1");
  return addDestinationOptions(command.optionsGroup("The report:"), FORMATS)
    .option("--spec-dir <dir>", "quote clauses from this copy of the documents")
    .option("-v, --verbose", "show every result in full, with repros and tables")
    .option("--baseline <file>", "accept the known faults that this file lists")
    .option("--update-baseline", "write that file from this run, keeping its reasons")
    .addOption(failOn.choices(FAIL_ON))
    .optionsGroup("Options:")
    .hook("preAction", async () => {
      const flags = command.opts<ReportFlags>();
      const paths = destinationsOf(flags, FORMATS).flatMap(({ path }) => path ?? []);
      paths.forEach(assertWritable);
      assertApart(paths, [flags.baseline, ...command.args]);
      resolveSpecDir(flags.specDir);
      await assertBaseline(flags);
    });
}

/** Adds quotes, repros and the baseline, writes every format, and returns the exit code. */
export async function deliver(bare: Report, flags: ReportFlags): Promise<ExitCode> {
  const report = await withBaseline(
    withRepros(withQuotes(withSdkFaults(bare), flags.specDir)),
    flags,
  );
  await writeAll(destinationsOf(flags, FORMATS), async (format, color) =>
    format === "json"
      ? jsonPieces(report)
      : renderReport(report, format, { color, verbose: flags.verbose }),
  );
  return exitCodeOf(report);
}
