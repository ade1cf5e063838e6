import { Option } from "commander";
import { diffFiles } from "../../diff/diff.ts";
import { diffTable } from "../../diff/table.ts";
import { jsonText, printable } from "../../printable.ts";
import type { Definition } from "../command.ts";
import { wantsColor } from "../destinations.ts";

interface Flags {
  format: "terminal" | "json";
  first?: boolean;
  exitCode?: boolean;
}

export const define: Definition = (command, invocation) => {
  command
    .description("Compare two captures or two reports, without the noise of ids and times.")
    .argument("<a>", "a capture, a HAR file, pasted HTTP, or a JSON report")
    .argument("<b>", "another of the same kind")
    .addOption(
      new Option("--format <name>", "how to write it")
        .choices(["terminal", "json"])
        .default("terminal"),
    )
    .option("--first", "compare only the clients' first requests")
    .option("--exit-code", "exit 1 when they differ")
    .action(async (a: string, b: string, flags: Flags) => {
      const diff = await diffFiles(a, b, flags);
      for (const warning of diff.warnings) console.error(`warning: ${printable(warning)}`);
      const look = {
        color: wantsColor(process.stdout),
        width: Math.max(60, process.stdout.columns ?? 110),
      };
      process.stdout.write(flags.format === "json" ? jsonText(diff) : diffTable(diff, look));
      if (flags.exitCode && diff.differs) invocation.exit(1);
    });
};
