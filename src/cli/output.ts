/** The options of every command that ends in a report, and the writing of it. */
import type { Command } from "commander";
import type { ExitCode } from "../errors.ts";
import type { Report } from "../judge/format/report.ts";
import { exitCodeOf } from "../judge/summary.ts";
import { FORMATS, renderReport, type Format } from "../report/formats.ts";
import { withRepros } from "../report/repro.ts";
import {
  addDestinationOptions,
  assertWritable,
  destinationsOf,
  writeAll,
  type DestinationFlags,
} from "./destinations.ts";

export interface ReportFlags extends DestinationFlags<Format> {
  specDir?: string;
  verbose?: boolean;
}

/** Whatever is wrong with these options is refused before the command's action runs. */
export function addReportOptions(command: Command): Command {
  return addDestinationOptions(command.optionsGroup("The report:"), FORMATS)
    .option("--spec-dir <dir>", "quote clauses from this copy of the documents")
    .option("-v, --verbose", "show every result, with its evidence")
    .optionsGroup("Options:")
    .hook("preAction", () => {
      for (const { path } of destinationsOf(command.opts<ReportFlags>(), FORMATS)) {
        if (path) assertWritable(path);
      }
    });
}

/** Adds quotes and repros, writes every format that was asked for, and returns the exit code. */
export async function deliver(bare: Report, flags: ReportFlags): Promise<ExitCode> {
  const report = withRepros(bare);
  await writeAll(destinationsOf(flags, FORMATS), (format, color) =>
    renderReport(report, format, { color, verbose: flags.verbose }),
  );
  return exitCodeOf(report);
}
