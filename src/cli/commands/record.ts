import { Option } from "commander";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { constants } from "node:os";
import { ENDING_SIGNALS } from "../../client/signals.ts";
import { isHttp, type HttpTarget, type StdioTarget } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import { printable } from "../../printable.ts";
import { LiveView } from "../../record/live.ts";
import type { RecordOptions } from "../../record/recording.ts";
import type { RecordedProcess } from "../../record/wrapper.ts";
import { word } from "../../script/shell/words.ts";
import { startLiveViewer } from "../../view/on-demand.ts";
import { interruption, type Definition } from "../command.ts";
import { wantsColor } from "../destinations.ts";
import { addTargetOptions, requiredTarget, type TargetFlags } from "../target.ts";
import { collect, port } from "../values.ts";

interface Flags extends TargetFlags {
  out?: string;
  install?: string;
  uninstall?: string;
  server?: string;
  port?: number;
  redact: boolean;
  quiet?: boolean;
  view?: boolean;
  allowOrigin?: string[];
  allowHost?: string[];
}

type ProcessExit = Awaited<RecordedProcess["exited"]>;

const PASSED_ON: readonly NodeJS.Signals[] =
  process.platform === "win32" ? ENDING_SIGNALS : [...ENDING_SIGNALS, "SIGUSR1"];

export const define: Definition = (command, invocation) => {
  command
    .description("Stand between a client and a server, change nothing, and write a capture.")
    .usage("--out <file> [options] <url> | -- <command…> | --install <config>")
    .argument("[url]", "the server; give the client the URL that is printed")
    .option("-o, --out <file>", "the capture to write")
    .option("--port <n>", "the port to listen on (default: any free one)", port)
    .option("--install <config>", "put the recorder into a client's config file, with a backup")
    .option("--uninstall <config>", "take the recorder out of a client's config file")
    .option("--server <name>", "the config's entry to change, if it has several")
    .option("--no-redact", "keep secrets in the capture")
    .option("-q, --quiet", "show broken rules, but not every message")
    .addOption(
      new Option("--view", "also show the session in the browser, as it happens").conflicts([
        "install",
        "uninstall",
      ]),
    )
    .option("--allow-origin <origin>", "also serve pages of this origin (repeatable)", collect)
    .option("--allow-host <name>", "also answer to this host name (repeatable)", collect);
  addTargetOptions(command).action(async (url: string | undefined, flags: Flags) => {
    if (flags.install !== undefined || flags.uninstall !== undefined) {
      if (url !== undefined || invocation.afterDashes || (flags.install && flags.uninstall)) {
        throw new WitnessError(
          "--install and --uninstall each take the server from the config.",
          "Give one of them, with --server NAME, and no URL or command.",
        );
      }
      if (flags.env?.length || flags.cwd !== undefined) {
        throw new WitnessError(
          "--env and --cwd do not go with --install or --uninstall.",
          "Set them in the config's entry.",
        );
      }
      return flags.install === undefined
        ? uninstall(flags.uninstall ?? "", flags)
        : install(flags.install, flags);
    }
    if (flags.server !== undefined)
      throw new WitnessError(
        "--server names an entry of a config.",
        "Add --install CONFIG, or leave it out.",
      );
    const out = outOf(flags);
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const { redact, quiet = false } = flags;
    if (!isHttp(target) && flags.port !== undefined) {
      throw new WitnessError(
        "--port is for a URL, and the target is a command.",
        "Leave --port out.",
      );
    }
    const view = new LiveView(process.stderr, { color: wantsColor(process.stderr), quiet });
    const { onEvent, onBreach, onNotice } = view;
    const viewer = flags.view ? await startLiveViewer({ file: out, open: true }) : undefined;
    if (viewer) onNotice(`The session is shown at ${viewer.url}`);
    const options = { out, redact, onEvent, onBreach, onNotice, onFrame: viewer?.onFrame };
    const recorded = isHttp(target) ? proxy(target, options, flags) : wrap(target, options);
    const exit = await recorded.finally(() => viewer?.close());
    view.summarize(out);
    if (exit) await endLike(exit);
  });
};

function outOf({ out }: Flags): string {
  if (out !== undefined) return out;
  throw new WitnessError("There is no file to record to.", "Name the capture with --out FILE.");
}

async function install(config: string, flags: Flags): Promise<void> {
  const { installRecorder } = await import("../../record/install/install.ts");
  const { server, backup, toRun } = await installRecorder(config, {
    server: flags.server,
    out: outOf(flags),
    port: flags.port,
    // A desktop client may not have our PATH.
    program: [process.execPath, realpathSync(process.argv[1] ?? "")],
    flags: [...(flags.quiet ? ["--quiet"] : []), ...(flags.redact ? [] : ["--no-redact"])],
  });
  const command = (words: string[]) => `  mcp-witness ${words.map((each) => word(each)).join(" ")}`;
  const lines = [
    `"${server}" in ${config} now goes through the recorder. The backup is ${backup}.`,
    ...(toRun
      ? ["Start the recorder, leave it running, and restart the client:", command(toRun)]
      : ["Restart the client, and do what fails."]),
    "When you are done:",
    command(["record", "--uninstall", config]),
  ];
  console.log(lines.map((line) => printable(line)).join("\n"));
}

async function uninstall(config: string, { server }: Flags): Promise<void> {
  const { uninstallRecorder } = await import("../../record/install/install.ts");
  const { servers, backup } = await uninstallRecorder(config, server);
  const names = servers.map((name) => `"${name}"`).join(", ");
  const kept = backup ? ` The backup differs from the file, and is kept as ${backup}.` : "";
  const done = `The recorder is out of ${names} in ${config}. Restart the client.${kept}`;
  console.log(printable(names ? done : `The recorder is not in ${config}. Nothing was changed.`));
}

async function proxy(target: HttpTarget, options: RecordOptions, flags: Flags): Promise<undefined> {
  const stop = interruption();
  const { recordHttp } = await import("../../record/proxy.ts");
  const allowed = { allowOrigins: flags.allowOrigin, allowHosts: flags.allowHost };
  const listener = await recordHttp(target, { ...options, ...allowed, port: flags.port });
  console.log(listener.url);
  options.onNotice?.(`Point the client at that URL. Ctrl-C finishes ${options.out}.`);
  if (!stop.aborted) await once(stop, "abort");
  await listener.close();
}

async function wrap(target: StdioTarget, options: RecordOptions): Promise<ProcessExit> {
  const { recordStdio } = await import("../../record/wrapper.ts");
  const starting = recordStdio(target, options);
  for (const name of PASSED_ON) {
    process.on(
      name,
      () =>
        void starting.then(
          (server) => server.kill(name),
          () => {},
        ),
    );
  }
  return (await starting).exited;
}

/** Ends our process just as the server's ended. */
async function endLike({ code, signal }: ProcessExit): Promise<never> {
  await flushed(process.stdout);
  await Promise.race([
    flushed(process.stderr),
    new Promise((resolve) => setTimeout(resolve, 1000)),
  ]);
  if (!signal) process.exit(code);
  process.removeAllListeners(signal);
  // Node answers SIGUSR1 by opening its debugger.
  if (signal !== "SIGUSR1") process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal]);
}

const flushed = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write("", resolve));
