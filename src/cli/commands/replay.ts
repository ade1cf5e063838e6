import { WitnessError } from "../../errors.ts";
import { replay } from "../../replay/replay.ts";
import { interruption, type Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { progressLine } from "../progress.ts";
import { addTargetOptions, loginsOf, optionalTarget, type TargetFlags } from "../target.ts";
import { collectPair } from "../values.ts";

interface Flags extends TargetFlags, ReportFlags {
  against?: string;
  var?: Record<string, string>;
  environment?: string;
}

export const define: Definition = (command, invocation) => {
  command
    .usage("[options] <file or dir>... [--against <url> | -- <command>...]")
    .description("Send the requests of .http files, and test the answers with the .jq beside each.")
    .argument("<paths...>", ".http files, or folders that hold them")
    .option("--against <url>", "send to this server, and to no other")
    .option("--var <name=value>", "give a {{variable}} its value (repeatable)", collectPair)
    .option("--environment <name>", "take variables from this part of http-client.env.json");
  addReportOptions(addTargetOptions(command)).action(async (paths: string[], flags: Flags) => {
    const against = await optionalTarget(flags.against, invocation.afterDashes, flags);
    if (!against && (flags.header ?? flags.bearerEnv ?? flags.ca ?? flags.env ?? flags.cwd)) {
      throw new WitnessError(
        "Credentials and settings go only to a server that you name, never to one in a file.",
        "Add --against URL, or -- followed by the server's command.",
      );
    }
    const progress = progressLine();
    const report = await replay(paths, {
      against,
      logins: loginsOf(flags),
      variables: flags.var,
      environment: flags.environment,
      timeoutMs: flags.timeout,
      startTimeoutMs: flags.startTimeout,
      signal: interruption(),
      onProgress: ({ name, done, total }) => progress.show(`${done + 1} of ${total}: ${name}`),
    }).finally(() => progress.end());
    invocation.exit(await deliver(report, flags));
  });
};
