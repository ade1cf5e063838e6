import { mergeReports } from "../../fleet/merge.ts";
import { keepHeapSmall, type Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";

export const define: Definition = (command, invocation) => {
  command
    .description("Join the reports of a fleet's shards. A missing shard exits with 3.")
    .argument("<reports...>", "JSON reports of check --config, or folders that hold them");
  addReportOptions(command).action(async (paths: string[], flags: ReportFlags) => {
    await keepHeapSmall();
    invocation.exit(await deliver(await mergeReports(paths), flags));
  });
};
