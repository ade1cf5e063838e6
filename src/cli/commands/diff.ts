import { Option } from "commander";
import { diffFiles } from "../../diff/diff.ts";
import { diffMarkdown } from "../../diff/markdown.ts";
import { diffTable } from "../../diff/table.ts";
import { EXIT } from "../../errors.ts";
import { jsonText, printable } from "../../printable.ts";
import type { Definition } from "../command.ts";
import { wantsColor } from "../destinations.ts";

interface Flags {
  format: "terminal" | "json" | "markdown";
  failOn?: "breaking";
  first?: boolean;
  exitCode?: boolean;
}

export const define: Definition = (command, invocation) => {
  command
    .description(
      "Compare two captures or two reports, and say which changes break the server's users.",
    )
    .argument("<a>", "a capture, a HAR file, pasted HTTP, or a JSON report")
    .argument("<b>", "another of the same kind")
    .addOption(
      new Option("--format <name>", "how to write it")
        .choices(["terminal", "json", "markdown"])
        .default("terminal"),
    )
    .option("--first", "compare only the clients' first requests")
    .addOption(
      new Option(
        "--fail-on <change>",
        "exit 1 on such a change, and 3 if not all could be compared",
      )
        .choices(["breaking"])
        .conflicts("first"),
    )
    .option("--exit-code", "exit 1 when they differ")
    .action(async (a: string, b: string, flags: Flags) => {
      const diff = await diffFiles(a, b, flags);
      for (const warning of diff.warnings) console.error(`warning: ${printable(warning)}`);
      const look = {
        color: wantsColor(process.stdout),
        width: Math.max(60, process.stdout.columns ?? 110),
      };
      if (flags.format === "json") process.stdout.write(`${jsonText(diff).trimEnd()}\n`);
      else
        process.stdout.write(
          flags.format === "markdown" ? diffMarkdown(diff) : diffTable(diff, look),
        );
      const breaks = flags.failOn && diff.changes.some(({ breaking }) => breaking);
      if (breaks || (flags.exitCode && diff.differs)) invocation.exit(EXIT.broken);
      else if (flags.failOn && diff.notCompared.length > 0) invocation.exit(EXIT.noVerdict);
    });
};
