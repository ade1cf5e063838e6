import { explain } from "../../api/reference.ts";
import { checkExplained, clauseExplained } from "../../report/reference/terminal.ts";
import type { Definition } from "../command.ts";
import { addReferenceOptions, print, type ReferenceFlags } from "../reference-options.ts";

export const define: Definition = (command) => {
  addReferenceOptions(command)
    .description("Say what a check means, which clause it rests on, and how to fix a failure.")
    .argument("<id>", "a check, such as jsonrpc/id-echoed, or a clause, such as jsonrpc.id-echoed")
    .option("--spec-dir <dir>", "a copy of the documents, to quote the clause")
    .action(async (id: string, flags: ReferenceFlags & { specDir?: string }) => {
      const found = await explain(id, flags);
      print(flags, found, (color) =>
        "check" in found
          ? checkExplained(found.check, color)
          : clauseExplained(found.clause, color),
      );
    });
};
