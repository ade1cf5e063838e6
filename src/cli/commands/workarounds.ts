import { existsSync } from "node:fs";
import { InvalidArgumentError, type Command } from "commander";
import { jsonText, printable } from "../../printable.ts";
import { wrapped } from "../../report/terminal/page.ts";
import type { EntryFields } from "../../workarounds/add.ts";
import { auditText, CAUTION, ledgerText } from "../../workarounds/text.ts";
import type { Definition } from "../command.ts";
import {
  addDestinationOptions,
  destinationsOf,
  writeAll,
  type DestinationFlags,
} from "../destinations.ts";

const FORMATS = ["text", "json"] as const;

interface Flags extends DestinationFlags<(typeof FORMATS)[number]> {
  ledger?: string;
}

const ledgerPath = ({ ledger }: Flags) =>
  ledger ?? ["workarounds.yaml", "workarounds.yml"].find(existsSync) ?? "workarounds.yaml";

function write(flags: Flags, json: unknown, text: (color: boolean) => string): Promise<void> {
  return writeAll(destinationsOf(flags, FORMATS), (format, color) =>
    Promise.resolve(format === "json" ? jsonText(json) : text(color)),
  );
}

function date(text: string): string {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return text;
  throw new InvalidArgumentError("Give a date, written as 2027-03-31.");
}

export const define: Definition = (command, invocation) => {
  command.description(`Keep each concession to a faulty peer scoped and owned.\n\n${CAUTION}`);
  const subcommand = (name: string, description: string): Command =>
    command
      .command(name)
      .description(description)
      .option("--ledger <file>", "the ledger (default: workarounds.yaml)");

  addDestinationOptions(
    subcommand("check", "fail on entries that are unowned, overdue or unneeded"),
    FORMATS,
  )
    .argument("[captures...]", "captures or HAR files, or reports of check and probe")
    .action(async (captures: string[], flags: Flags) => {
      const { checkWorkarounds, exitCodeOfAudit } = await import("../../workarounds/audit.ts");
      const audit = await checkWorkarounds(ledgerPath(flags), captures);
      await write(flags, audit, (color) => auditText(audit, color));
      invocation.exit(exitCodeOfAudit(audit));
    });

  subcommand("add", "add the entry from a settled dispute, or a decision to decline it")
    .argument("<bundle>", "the folder that settle --out wrote, or its JSON report")
    .option("--owner <who>", "who answers for it")
    .option("--ticket <url>", "the vendor's ticket")
    .option("--fixed-in <version>", "the version in which the fix is expected")
    .option(
      "--review-by <date>",
      "when to look at it again (default: 90 days after settling)",
      date,
    )
    .option("--name <name>", "the peer's name (default: the one seen)")
    .option("--versions <range>", "the peer's versions (default: the one seen)")
    .option("--id <id>", "what the code calls it")
    .option("--decline <reason>", "record that you will not work around it, and why")
    .action(async (bundle: string, flags: EntryFields & { ledger?: string; decline?: string }) => {
      const { addWorkaround } = await import("../../workarounds/add.ts");
      const { decline: declined, ledger, ...fields } = flags;
      const path = ledgerPath({ ledger });
      const entry = await addWorkaround(path, bundle, { ...fields, declined });
      const { name, versions } = entry.client ?? entry.server ?? {};
      const missing = Object.entries({ owner: entry.owner, name, versions }).flatMap(
        ([field, value]) => (value ? [] : [field]),
      );
      const lines = [
        printable(`${declined ? "Declined" : "Added"} ${entry.id} in ${path}.`),
        ...(missing.length > 0
          ? [`It fails its check until you fill in: ${missing.join(", ")}.`]
          : []),
        ...(declined ? [] : wrapped(CAUTION, 80)),
      ];
      process.stdout.write(`${lines.join("\n")}\n`);
    });

  addDestinationOptions(subcommand("list", "show the entries"), FORMATS).action(
    async (flags: Flags) => {
      const { readLedger } = await import("../../workarounds/ledger.ts");
      const ledger = readLedger(ledgerPath(flags));
      await write(flags, { format: 1, workarounds: ledger.entries }, (color) =>
        ledgerText(ledger, color),
      );
    },
  );
};
