import { WitnessError } from "../../errors.ts";
import { PROFILES } from "../../host-profiles/profiles.ts";
import { surveyHosts } from "../../hosts/hosts.ts";
import { addCallOptions, checkOptionsOf, type CheckFlags } from "../check-options.ts";
import { interruption, type Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { progressLine } from "../progress.ts";
import { addTargetOptions, requiredTarget } from "../target.ts";
import { collectList, duration } from "../values.ts";

interface Flags extends CheckFlags, ReportFlags {
  host?: string[];
  run?: boolean;
  serverName?: string;
  evidence?: string;
  limit?: number;
}

const EXAMPLES = `
Examples:
  mcp-witness hosts http://localhost:3000/mcp
  mcp-witness hosts --run --host codex -- node server.js

Hosts:
  ${PROFILES.map(({ id }) => id).join("\n  ")}`;

export const define: Definition = (command, invocation) => {
  command
    .description("Say where a server will work, and what each host sends the model.")
    .usage("[options] <url> | -- <command...>")
    .argument("[url]", "the server's endpoint")
    .option("--host <name>", "only this host (repeatable)", collectList)
    .option("--run", "start the installed codex, gemini-cli and opencode with a mock model")
    .option("--server-name <name>", "the server's name in a config (default: my_server)")
    .option("--evidence <dir>", "with --run, keep the traffic and what the model was sent")
    .option("--limit <seconds>", "with --run, the limit for each host (default: 120)", duration)
    .addHelpText("after", EXAMPLES);
  addReportOptions(addCallOptions(addTargetOptions(command)));

  command.action(async (url: string | undefined, flags: Flags) => {
    const { host: hosts, run, serverName, evidence, limit: limitMs } = flags;
    if (!run && (evidence ?? limitMs) !== undefined) {
      throw new WitnessError("--evidence and --limit are for --run.", "Add --run.");
    }
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const progress = progressLine();
    progress.show("Reading the server's tools…");
    const report = await surveyHosts(target, {
      ...checkOptionsOf(flags),
      ...{ hosts, run, serverName, evidence, limitMs },
      signal: interruption(),
      onHost: (name) => progress.show(`Running ${name}…`),
    }).finally(() => progress.end());
    invocation.exit(await deliver(report, flags));
  });
};
