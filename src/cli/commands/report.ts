import { readReport } from "../../report/stored.ts";
import type { Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";

export const define: Definition = (command, invocation) => {
  addReportOptions(command)
    .description("Render a stored report in other formats. The exit code is the report's own.")
    .argument("<file>", "a report in JSON")
    .action(async (file: string, flags: ReportFlags) => {
      invocation.exit(await deliver(await readReport(file), flags));
    });
};
