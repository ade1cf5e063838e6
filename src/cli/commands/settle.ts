import { join } from "node:path";
import { WitnessError } from "../../errors.ts";
import { settle } from "../../settle/load.ts";
import { interruption, type Definition } from "../command.ts";
import { assertWritable } from "../destinations.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { progressLine } from "../progress.ts";
import { addTargetOptions, httpTarget, optionalTarget, type TargetFlags } from "../target.ts";
import { collectList, duration, pattern, wholeNumber } from "../values.ts";

interface Flags extends TargetFlags, ReportFlags {
  against?: string;
  client?: string;
  host?: string;
  failOnOutput?: RegExp;
  passOnOutput?: RegExp;
  upstream?: string;
  out?: string;
  exchange?: number;
  allowTool?: string[];
  repeat?: number;
  maxPause?: number;
}

export const define: Definition = (command, invocation) => {
  command
    .usage("[options] [<file>] [--client '<command>'] [--against <url> | -- <command...>]")
    .description(
      "Find the exchange that fails, reduce it to its cause, and rule on who is at fault.",
    )
    .argument("[file]", "a capture, a HAR file, raw HTTP or the output of curl -v")
    .option("--against <url>", "replay the session against this server")
    .option(
      "--client <command>",
      "run this client against the recorded answers; {url} or {command} stands for the server",
    )
    .option("--host <name>", "the same with an installed host, such as codex, as the client")
    .option("--fail-on-output <regex>", "the client has failed once it prints a match", pattern)
    .option("--pass-on-output <regex>", "the client has worked once it prints a match", pattern)
    .option(
      "--upstream <file-or-url>",
      "the server behind a proxy: a capture made there, or its URL",
    )
    .option("--out <dir>", "write the evidence bundle to this folder")
    .option("--exchange <n>", "settle this exchange, where several fail", wholeNumber(1))
    .option(
      "--allow-tool <name>",
      "replay calls to this tool, though it may write (repeatable)",
      collectList,
    )
    .option(
      "--repeat <n>",
      "try the failing exchange and its control this often",
      wholeNumber(1, 1000),
    )
    .option("--max-pause <seconds>", "shorten longer pauses to this (default: 30)", duration);
  addReportOptions(addTargetOptions(command)).action(
    async (file: string | undefined, flags: Flags) => {
      if (
        (flags.client ?? flags.host) === undefined &&
        (flags.failOnOutput ?? flags.passOnOutput)
      ) {
        throw new WitnessError(
          "There is a pattern for a client's output, and no client.",
          "Add --client 'COMMAND {url}'.",
        );
      }
      const against = await optionalTarget(flags.against, invocation.afterDashes, flags);
      const isUrl = flags.upstream !== undefined && /^https?:\/\//i.test(flags.upstream);
      if (flags.out !== undefined) assertWritable(join(flags.out, "report.json"));
      const signal = (against ?? flags.client ?? flags.host) ? interruption() : undefined;
      const client = await clientOf(flags, signal);
      const progress = progressLine();
      const report = await settle(file, {
        against,
        client,
        failPattern: flags.failOnOutput,
        passPattern: flags.passOnOutput,
        upstream: isUrl ? httpTarget(flags.upstream ?? "", flags) : flags.upstream,
        out: flags.out,
        exchange: flags.exchange,
        allowTools: flags.allowTool,
        repeat: flags.repeat,
        maxPauseMs: flags.maxPause,
        timeoutMs: flags.timeout,
        startTimeoutMs: flags.startTimeout,
        specDir: flags.specDir,
        signal,
        onProgress: (replays) => progress.show(`Replay ${replays}`),
      }).finally(() => progress.end());
      invocation.exit(await deliver(report, flags));
    },
  );
};

async function clientOf({ client, host }: Flags, signal: AbortSignal | undefined) {
  if (host === undefined) return client;
  if (client !== undefined)
    throw new WitnessError("There is both --client and --host.", "Name one client.");
  const [{ hostClient }, { installedHost }, { runnableNamed }] = await Promise.all([
    import("../../hosts/run/start.ts"),
    import("../../hosts/run/installed.ts"),
    import("../../hosts/run/setups.ts"),
  ]);
  return hostClient(await installedHost(runnableNamed(host), { signal }), { calls: [] });
}
