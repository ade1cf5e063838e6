import { Option, type Command } from "commander";
import pc from "picocolors";
import { once } from "node:events";
import { demoServer, startDemo, type DemoOptions } from "../../api/demo.ts";
import { FAULTS } from "../../checks/faults.ts";
import { FREEDOMS } from "../../checks/freedoms.ts";
import { MODULES } from "../../server/demo/modules/index.ts";
import type { Fault, Switch } from "../../server/demo/switches.ts";
import { serveStdio } from "../../server/kit/transports/stdio.ts";
import type { Revision } from "../../spec/revisions.ts";
import { interruption, type Definition } from "../command.ts";
import { defineRebinding } from "../rebinding.ts";
import { collectList, duration, port, revision } from "../values.ts";

interface ServeFlags {
  port?: number;
  stdio?: boolean;
  revision?: Revision;
  fault?: string[];
  freedom?: string[];
  module?: string[];
  keepAlive?: number | false;
  allowOrigin?: string[];
  allowHost?: string[];
}

export const define: Definition = (command) => {
  command.description('The built-in "orders" server: clean, or with faults switched on.');
  defineServe(command);
  defineRebinding(command);
  defineList(command, "faults", "list what the demo can get wrong", FAULTS);
  defineList(command, "freedoms", "list the permitted surprises that it can show", FREEDOMS);
  defineList(command, "modules", "list its optional parts", MODULES);
};

function defineServe(demo: Command): void {
  demo
    .command("serve")
    .description("run the server; over HTTP, its URL is the first line of the output")
    .option("--port <n>", "listen on this port of 127.0.0.1 (default: any free one)", port)
    .addOption(new Option("--stdio", "speak on the standard streams").conflicts("port"))
    .option("--revision <date>", "speak only this revision (default: all)", revision)
    .option("--fault <name>", "break a rule (repeatable)", collectList)
    .option("--freedom <name>", "do something unusual but permitted (repeatable)", collectList)
    .option("--module <name>", "add an optional part (repeatable)", collectList)
    .option(
      "--keep-alive <seconds>",
      "the time between comments on a stream (default: 15)",
      duration,
    )
    .option("--no-keep-alive", "send no such comments")
    .option("--allow-origin <origin>", "also serve pages of this origin (repeatable)", collectList)
    .option("--allow-host <name>", "also answer to this host name (repeatable)", collectList)
    .action(serve);
}

async function serve(flags: ServeFlags): Promise<void> {
  const options: DemoOptions = {
    port: flags.port,
    revision: flags.revision,
    faults: flags.fault,
    freedoms: flags.freedom,
    modules: flags.module,
    keepAliveMs: flags.keepAlive === false ? 0 : flags.keepAlive,
    allowOrigins: flags.allowOrigin,
    allowHosts: flags.allowHost,
  };
  const signal = interruption();
  if (flags.stdio) return serveStdio(demoServer(options).server, { signal });
  const demo = await startDemo(options);
  process.stdout.write(`${demo.url}\n`);
  if (!signal.aborted) await once(signal, "abort");
  await demo.close();
}

function defineList(demo: Command, name: string, about: string, all: readonly Switch[]): void {
  demo
    .command(name)
    .description(about)
    .addOption(new Option("--format <name>", "the output").choices(["text", "json"]))
    .action(({ format }: { format?: string }) => {
      const entries = all.map((one) => ({
        name: one.name,
        summary: one.summary,
        transports: one.transports,
        revisions: one.revisions,
        trips: (one as Partial<Fault>).trips,
      }));
      const lines = entries.map((entry) => `${pc.bold(entry.name)}\n  ${entry.summary}\n`);
      process.stdout.write(
        format === "json" ? `${JSON.stringify(entries, null, 2)}\n` : lines.join(""),
      );
    });
}
