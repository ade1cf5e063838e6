import { once } from "node:events";
import { resolve } from "node:path";
import { Option } from "commander";
import { WitnessError } from "../../errors.ts";
import { probeClient, probeOnStdio, startProbe } from "../../api/probe.ts";
import { scenariosNamed } from "../../engine/probe/client-experiment.ts";
import { probeHost } from "../../hosts/on-demand.ts";
import type { Report } from "../../results/report.ts";
import { exitCodeOf } from "../../results/summary.ts";
import { interruption, type Definition } from "../command.ts";
import { addReportOptions, deliver, type ReportFlags } from "../output.ts";
import { progressLine } from "../progress.ts";
import { collect, collectList, duration, port, wholeNumber } from "../values.ts";
import { CATALOGUE } from "../../checks/index.ts";

interface Flags extends ReportFlags {
  out?: string;
  port?: number;
  run?: string;
  host?: string;
  transport?: "http" | "stdio";
  printConfig?: string;
  scenario?: string[];
  condition?: string[];
  window?: number;
  limit?: number;
  concurrency?: number;
  allowOrigin?: string[];
  allowHost?: string[];
}

export const define: Definition = (command, invocation) => {
  const run = new Option("--run <command>", "start this client in each scenario; {url} is ours");
  const host = new Option("--host <name>", "start an installed codex, gemini-cli or opencode");
  const transport = new Option("--transport <name>", "with --host, only this one (default: both)");
  command
    .description("Measure a client by being its server: on stdio, or over HTTP with --port.")
    .option("--out <file>", "keep the JSON report here, and captures beside it")
    .option("--port <n>", "listen on this port of 127.0.0.1; 0 for any free one", port)
    .addOption(run.conflicts(["port", "printConfig"]))
    .addOption(host.conflicts(["port", "run", "printConfig"]))
    .addOption(transport.choices(["http", "stdio"]))
    .option("--print-config <client>", "for claude-desktop, claude-code, cursor, vscode or codex")
    .option(
      "--scenario <name>",
      "how the server behaves (default: main; with --run, all)",
      collectList,
    )
    .option("--condition <text>", "record a circumstance of the test (repeatable)", collect)
    .option("--window <seconds>", "how long the client gets to react (default: 2.5)", duration)
    .option("--limit <seconds>", "with --run, the limit of each run (default: 60)", duration)
    .option("--concurrency <n>", "with --run, copies at once (default: 4)", wholeNumber(1, 32))
    .option("--allow-origin <origin>", "also serve pages of this origin (repeatable)", collectList)
    .option("--allow-host <name>", "also answer to this host name (repeatable)", collectList)
    .addHelpText("after", () => {
      const lines = CATALOGUE.scenarios.map(({ name, summary }) => `  ${name}\n      ${summary}`);
      return `\nScenarios:\n${lines.join("\n")}`;
    });
  addReportOptions(command).action(async (flags: Flags) => {
    if (invocation.afterDashes) {
      throw new WitnessError(
        "probe takes nothing after --.",
        "Give the client's command to --run.",
      );
    }
    const chosen = scenariosNamed(CATALOGUE, flags.scenario ?? []);
    if (flags.transport && flags.host === undefined) {
      throw new WitnessError(
        "--transport is for --host.",
        "Without --host, --port or --run selects HTTP.",
      );
    }
    const scripted = (flags.run ?? flags.host) !== undefined;
    if (!scripted && chosen.length > 1) {
      throw new WitnessError(
        "Only --run and --host take several scenarios.",
        "Give one at a time.",
      );
    }
    if (flags.printConfig !== undefined) return printConfig(flags.printConfig, flags);
    if (!scripted && flags.port === undefined) return invocation.exit(await onStdio(flags));
    invocation.exit(await deliver(await measure(flags), flags));
  });
};

function optionsOf(flags: Flags) {
  return {
    out: flags.out,
    conditions: flags.condition,
    windowMs: flags.window,
    specDir: flags.specDir,
    scenario: flags.scenario?.[0],
  };
}

async function onStdio(flags: Flags): Promise<number> {
  if (flags.out === undefined || flags.output || flags.baseline) {
    throw new WitnessError(
      "On stdio the output belongs to the client, so the report goes to --out alone.",
      "Give --out report.json, and render it later with: mcp-witness report report.json",
    );
  }
  if (process.stdin.isTTY) {
    process.stderr.write("Waiting for a client on stdio. See --print-config, --port and --run.\n");
  }
  return exitCodeOf(await probeOnStdio(optionsOf(flags), interruption()));
}

async function measure(flags: Flags): Promise<Report> {
  const signal = interruption();
  const progress = progressLine();
  const onReport = ({ client, observations = [] }: Report) => {
    const known = observations.filter(({ observed }) => observed === "yes" || observed === "no");
    const measured = `${known.length} of ${observations.length} features measured`;
    progress.show(client ? `${client.name ?? "A client"}: ${measured}` : "Waiting for a client");
  };
  const options = { ...optionsOf(flags), onReport };
  try {
    const { scenario: scenarios, limit: limitMs, concurrency, transport } = flags;
    const scripted = { ...options, scenarios, limitMs, concurrency, signal };
    if (flags.run !== undefined) return await probeClient(flags.run, scripted);
    if (flags.host !== undefined) return await probeHost(flags.host, { ...scripted, transport });
    const allowed = { allowOrigins: flags.allowOrigin, allowHosts: flags.allowHost };
    const probe = await startProbe({ ...options, ...allowed, port: flags.port });
    process.stdout.write(`${process.stdout.isTTY ? "\r\x1b[2K" : ""}${probe.url}\n`);
    if (!signal.aborted) await once(signal, "abort");
    return await probe.close();
  } finally {
    progress.end();
  }
}

async function printConfig(client: string, flags: Flags): Promise<void> {
  const { configFor, CONFIGS } = await import("../../engine/probe/config-entry.ts");
  const config = configFor(client);
  if (!config) {
    const known = Object.keys(CONFIGS).join(", ");
    throw new WitnessError(`There is no config for "${client}".`, `Give one of ${known}.`);
  }
  if (flags.port === 0 || (flags.port !== undefined && config.stdioOnly)) {
    throw new WitnessError(
      flags.port === 0 ? "A config needs a fixed port." : "That config file takes only commands.",
      "Give the port that the probe will listen on, or leave --port out to use stdio.",
    );
  }
  // A host starts its servers in another folder and with another PATH, so every path is absolute.
  const out = resolve(flags.out ?? "probe-report.json");
  const args = [
    ...[resolve(process.argv[1] ?? ""), "probe", "--out", out],
    ...(flags.scenario ?? []).flatMap((name) => ["--scenario", name]),
    ...(flags.condition ?? []).flatMap((text) => ["--condition", text]),
    ...(flags.window === undefined ? [] : ["--window", `${flags.window}ms`]),
  ];
  const url = flags.port && `http://127.0.0.1:${flags.port}/mcp`;
  process.stdout.write(`${config.write(url ? { url } : { command: process.execPath, args })}\n`);
  process.stderr.write(
    `Add this to ${config.file}, and restart the client.\n` +
      (url ? `First start: mcp-witness probe --port ${flags.port} --out ${out}\n` : "") +
      `Then read the result with: mcp-witness report ${out}\n`,
  );
}
