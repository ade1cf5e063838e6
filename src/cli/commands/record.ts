import { once } from "node:events";
import { constants } from "node:os";
import { ENDING_SIGNALS } from "../../client/signals.ts";
import { isHttp, type StdioTarget } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import { LiveView } from "../../record/live.ts";
import type { RecordOptions } from "../../record/recording.ts";
import { interruption, type Definition } from "../command.ts";
import { wantsColor } from "../destinations.ts";
import { addTargetOptions, requiredTarget, type TargetFlags } from "../target.ts";
import { collect, port } from "../values.ts";

interface Flags extends TargetFlags {
  out: string;
  port?: number;
  redact: boolean;
  quiet?: boolean;
  allowOrigin?: string[];
  allowHost?: string[];
}

const PASSED_ON: readonly NodeJS.Signals[] =
  process.platform === "win32" ? ENDING_SIGNALS : [...ENDING_SIGNALS, "SIGUSR1"];

export const define: Definition = (command, invocation) => {
  command
    .description("Stand between a client and a server, change nothing, and write a capture.")
    .usage("--out <file> [options] <url> | -- <command…>")
    .argument("[url]", "the server; give the client the URL that is printed")
    .requiredOption("-o, --out <file>", "the capture to write")
    .option("--port <n>", "the port to listen on (default: any free one)", port)
    .option("--no-redact", "keep secrets in the capture")
    .option("-q, --quiet", "show broken rules, but not every message")
    .option("--allow-origin <origin>", "also serve pages of this origin (repeatable)", collect)
    .option("--allow-host <name>", "also answer to this host name (repeatable)", collect);
  addTargetOptions(command).action(async (url: string | undefined, flags: Flags) => {
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const { out, redact, quiet = false } = flags;
    const view = new LiveView(process.stderr, { color: wantsColor(process.stderr), quiet });
    const { onEvent, onBreach, onNotice } = view;
    const options = { out, redact, onEvent, onBreach, onNotice };
    if (!isHttp(target)) {
      if (flags.port !== undefined) {
        throw new WitnessError(
          "--port is for a URL, and the target is a command.",
          "Leave --port out.",
        );
      }
      return wrap(target, options, view);
    }
    const stop = interruption();
    const { recordHttp } = await import("../../record/proxy.ts");
    const allowed = { allowOrigins: flags.allowOrigin, allowHosts: flags.allowHost };
    const proxy = await recordHttp(target, { ...options, ...allowed, port: flags.port });
    console.log(proxy.url);
    onNotice(`Point the client at that URL. Ctrl-C finishes ${out}.`);
    if (!stop.aborted) await once(stop, "abort");
    await proxy.close();
    view.summarize(out);
  });
};

/** Ends our process just as the server's ended. */
async function wrap(target: StdioTarget, options: RecordOptions, view: LiveView): Promise<never> {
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
  const { code, signal } = await (await starting).exited;
  view.summarize(options.out);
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
