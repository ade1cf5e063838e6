import { Option } from "commander";
import { withoutOwnSecrets } from "../../capture/redact.ts";
import type { WatchEvent } from "../../client/watch/events.ts";
import { Watcher } from "../../client/watch/watcher.ts";
import { printable } from "../../printable.ts";
import type { Revision } from "../../spec/revisions.ts";
import { watchText } from "../call-view.ts";
import { interruption, type Definition } from "../command.ts";
import { addTargetOptions, requiredTarget, type TargetFlags } from "../target.ts";
import { collect, duration, revision } from "../values.ts";

interface Flags extends TargetFlags {
  resource: string[];
  format: "terminal" | "json";
  silence?: number;
  poll?: number;
  redact: boolean;
  revision?: Revision;
}

export const define: Definition = (command, invocation) => {
  command
    .description("Follow resources across broken streams, lost sessions and restarts.")
    .usage("--resource <uri> [options] <url> | -- <command…>")
    .argument("[url]", "the server")
    .requiredOption("--resource <uri>", "a resource to follow (repeatable)", collect)
    .option(
      "--silence <seconds>",
      "reopen a stream that is silent this long (default: 45, or three missed keep-alives)",
      duration,
    )
    .option("--poll <seconds>", "how often to read what is never announced (default: 5)", duration)
    .option("--no-redact", "keep your own secrets in the contents")
    .option("--revision <date>", "speak this revision (default: the server's newest)", revision)
    .addOption(
      new Option("--format <name>", "how to write it")
        .choices(["terminal", "json"])
        .default("terminal"),
    );
  addTargetOptions(command).action(async (url: string | undefined, flags: Flags) => {
    const target = await requiredTarget(url, invocation.afterDashes, flags);
    const show = (given: WatchEvent) => {
      const event = flags.redact ? withoutOwnSecrets(given, target) : given;
      const now = new Date();
      if (flags.format === "json")
        return console.log(printable(JSON.stringify({ ...event, at: now })));
      const write = "contents" in event || event.event === "summary" ? console.log : console.error;
      write(`${now.toTimeString().slice(0, 8)} ${printable(watchText(event))}`);
    };
    const watcher = new Watcher(target, {
      resources: flags.resource,
      revision: flags.revision,
      silenceMs: flags.silence,
      pollMs: flags.poll,
      timeoutMs: flags.timeout,
      startTimeoutMs: flags.startTimeout,
      signal: interruption(),
      onEvent: show,
    });
    // A reader such as `head` has left.
    process.stdout.on("error", () => void watcher.stop());
    await watcher.run();
  });
};
