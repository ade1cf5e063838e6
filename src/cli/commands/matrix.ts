import {
  MATRIX_FORMATS,
  matrixOf,
  renderMatrix,
  type MatrixFormat,
  type MatrixOptions,
} from "../../report/matrix.ts";
import { readReport } from "../../report/stored.ts";
import type { Definition } from "../command.ts";
import {
  addDestinationOptions,
  assertApart,
  destinationsOf,
  writeAll,
  type DestinationFlags,
} from "../destinations.ts";

export const define: Definition = (command) => {
  addDestinationOptions(command, MATRIX_FORMATS)
    .description(
      "Tabulate reports of clients and of servers. Given both, say where each pair will fail.",
    )
    .argument("<reports...>", "reports in JSON, from probe, check or judge")
    .option("--all", "also list the checks that nobody fell short in")
    .action(async (files: string[], flags: DestinationFlags<MatrixFormat> & MatrixOptions) => {
      const destinations = destinationsOf(flags, MATRIX_FORMATS);
      assertApart(
        destinations.flatMap(({ path }) => path ?? []),
        files,
      );
      const reports = [];
      for (const file of new Set(files)) reports.push(await readReport(file));
      const matrix = matrixOf(reports, flags);
      await writeAll(destinations, (format, color) =>
        renderMatrix(matrix, format, { ...flags, color }),
      );
    });
};
