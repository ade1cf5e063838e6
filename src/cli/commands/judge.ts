import { Option } from "commander";
import { judge } from "../../api/judge.ts";
import type { Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { progressLine } from "../progress.ts";

interface Flags extends ReportFlags {
  party?: "client" | "server";
}

const WORTH_SHOWING = 50_000;

export const define: Definition = (command, invocation) => {
  command
    .description("Apply the rules to both sides of recorded traffic. Nothing is contacted.")
    .argument("<file>", "a capture, a HAR file, raw HTTP text or curl -v output; - for stdin")
    .addOption(new Option("--party <side>", "judge only this side").choices(["client", "server"]));
  addReportOptions(command).action(async (file: string, flags: Flags) => {
    const progress = progressLine();
    const report = await judge(file, {
      parties: flags.party && (flags.party === "server" ? ["server", "intermediary"] : ["client"]),
      onProgress(messages) {
        if (messages >= WORTH_SHOWING) progress.show(`${messages.toLocaleString("en")} messages`);
      },
    }).finally(() => progress.end());
    invocation.exit(await deliver(report, flags));
  });
};
