/** What `list` and `explain` have in common. */
import { type Command, Option } from "commander";
import type { Revision } from "../spec/revisions.ts";
import { wantsColor } from "./destinations.ts";
import { revision } from "./values.ts";

export interface ReferenceFlags {
  format: "terminal" | "json";
  revision?: Revision;
}

export function addReferenceOptions(command: Command): Command {
  const format = new Option("--format <format>", "how to print it");
  return command
    .option("--revision <date>", "as this revision has it", revision)
    .addOption(format.choices(["terminal", "json"]).default("terminal"));
}

export function print(flags: ReferenceFlags, data: object, text: (color: boolean) => string): void {
  const json = () => `${JSON.stringify({ format: 1, ...data }, null, 2)}\n`;
  process.stdout.write(flags.format === "json" ? json() : text(wantsColor(process.stdout)));
}
