import { join } from "node:path";
import { check } from "../../api/check.ts";
import { addCheckOptions, checkOptionsOf, type CheckFlags } from "../check-options.ts";
import { interruption, type Definition } from "../command.ts";
import { assertWritable } from "../destinations.ts";
import { addFleetOptions, isFleet, runFleet, type FleetFlags } from "../fleet.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { checkProgress, progressLine } from "../progress.ts";
import { addTargetOptions, namedLogin, requiredTarget } from "../target.ts";

interface Flags extends CheckFlags, FleetFlags, ReportFlags {
  fixtures?: string;
}

const EXAMPLES = `
Examples:
  mcp-witness check http://localhost:3000/mcp
  mcp-witness check --quick -- node server.js
  mcp-witness check --config .mcp.json --output report.html

Exit codes: 0 no MUST is broken, 1 one is, 2 wrong usage, 3 no verdict.`;

export const define: Definition = (command, invocation) => {
  command
    .description("Test an MCP server, and show the evidence for each failure.")
    .usage("[options] <url> | --config <file> | -- <command...>")
    .argument("[url]", "the server's endpoint")
    .addHelpText("after", EXAMPLES);
  addReportOptions(addFleetOptions(addCheckOptions(addTargetOptions(command))))
    .optionsGroup("The report:")
    .option("--capture <file>", "write all traffic to this file")
    .option("--fixtures <dir>", "write the variations and failures as .http fixtures")
    .optionsGroup("Options:");

  command.action(async (url: string | undefined, flags: Flags) => {
    const options = { ...checkOptionsOf(flags), signal: interruption() };
    if (flags.fixtures !== undefined) assertWritable(join(flags.fixtures, "any.http"));
    if (isFleet(flags, (url ?? invocation.afterDashes) !== undefined)) {
      return invocation.exit(await runFleet(flags, options));
    }
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const otherLogin = flags.otherLogin && (await namedLogin(url ?? "", flags.otherLogin));
    const progress = progressLine();
    progress.show("Finding out what the server speaks…");
    const report = await check(target, {
      ...options,
      otherLogin,
      onProgress: (news) => progress.show(checkProgress(news)),
    }).finally(() => progress.end());
    invocation.exit(await deliver(report, flags));
    if (flags.fixtures === undefined) return;
    const { writeFixtures } = await import("../../report/fixture.ts");
    writeFixtures(flags.fixtures, report);
  });
};
