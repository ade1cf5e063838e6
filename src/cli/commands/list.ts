import { Option } from "commander";
import { WitnessError } from "../../errors.ts";
import { coverage, listChecks } from "../../api/reference.ts";
import type { CoverageFilter } from "../../engine/coverage.ts";
import { checkList, coverageTable } from "../../report/reference/terminal.ts";
import type { Definition } from "../command.ts";
import { addReferenceOptions, print, type ReferenceFlags } from "../reference-options.ts";

type Flags = ReferenceFlags & CoverageFilter & { coverage?: boolean };

function inArea<T extends { id: string }>(entries: T[], area: string | undefined): T[] {
  const areaOf = ({ id }: T) => id.split(/[/.]/)[0];
  const found = entries.filter((entry) => area === undefined || areaOf(entry) === area);
  if (found.length > 0 || area === undefined) return found;
  const areas = [...new Set(entries.map(areaOf))].sort();
  throw new WitnessError(
    `Nothing is listed in the area "${area}".`,
    `Give one of ${areas.join(", ")}.`,
  );
}

export const define: Definition = (command) => {
  const party = new Option("--party <party>", "only what binds this party");
  addReferenceOptions(command)
    .description("List the checks, or with --coverage each clause and what checks it.")
    .argument("[area]", "only this area, such as http")
    .option("--coverage", "list the clauses, with their checks or why the wire cannot show them")
    .addOption(party.choices(["server", "client", "intermediary"]))
    .action((area: string | undefined, flags: Flags) => {
      if (!flags.coverage) {
        const checks = inArea(listChecks(flags), area);
        return print(flags, { checks }, (color) => checkList(checks, color));
      }
      const { counts, clauses } = coverage(flags);
      const shown = { counts, clauses: inArea(clauses, area) };
      print(flags, shown, (color) => coverageTable(shown, color));
    });
};
