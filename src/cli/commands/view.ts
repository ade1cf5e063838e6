import { Option } from "commander";
import { WitnessError } from "../../errors.ts";
import { streamAtomically } from "../../files.ts";
import { printable } from "../../printable.ts";
import { matcher, type Filter } from "../../view/filter.ts";
import { STATUSES } from "../../view/model.ts";
import { openPage } from "../../view/open.ts";
import { viewHtml } from "../../view/page.tsx";
import { readView, type CaptureView } from "../../view/read.ts";
import { exchangeText, listText } from "../../view/terminal.ts";
import type { Definition } from "../command.ts";
import { assertApart, assertWritable, wantsColor } from "../destinations.ts";
import { wholeNumber } from "../values.ts";

const FILTERS = ["search", "method", "tool", "status", "verdict"] as const;

interface Flags extends Pick<Filter, (typeof FILTERS)[number]> {
  output?: string;
  list?: boolean;
  full?: boolean;
  exchange?: number;
  redact: boolean;
}

function terminalText({ entries, overview }: CaptureView, flags: Flags): string {
  const color = wantsColor(process.stdout);
  if (flags.exchange === undefined) {
    const chosen = entries.filter(matcher(flags));
    if (!flags.full || chosen.length === 0) return listText(chosen, overview, color);
    return chosen.map((one) => exchangeText(one, overview, color)).join("\n");
  }
  const entry = entries.find(({ number }) => number === flags.exchange);
  if (entry) return exchangeText(entry, overview, color);
  throw new WitnessError(
    `${overview.file} has no exchange ${flags.exchange}.`,
    "--list shows their numbers.",
  );
}

export const define: Definition = (command) => {
  const output = new Option("-o, --output <file>", "write the page here, and open nothing");
  command
    .description("Look through a recorded session: in the browser, or in the terminal.")
    .argument("<file>", "a capture, a HAR file, raw HTTP text or curl -v output; - for stdin")
    .addOption(output.conflicts(["list", "full", "exchange", ...FILTERS]))
    .option("--no-redact", "leave in the secrets that the file holds")
    .optionsGroup("In the terminal (a filter implies --list):")
    .option("--list", "list the exchanges")
    .option("--exchange <n>", "print this exchange in full", wholeNumber(1))
    .option("--full", "print each listed exchange in full, such as the steps of a login")
    .option("--search <words>", "only exchanges that hold all of these words")
    .option("--method <name>", "only this method")
    .option("--tool <name>", "only calls of this tool")
    .addOption(new Option("--status <status>", "only this status").choices(["failed", ...STATUSES]))
    .addOption(
      new Option("--verdict <verdict>", "only exchanges that break such a rule").choices([
        "fail",
        "warn",
        "advisory",
      ]),
    )
    .optionsGroup("Options:")
    .action(async (file: string, flags: Flags) => {
      if (flags.output !== undefined) {
        assertWritable(flags.output);
        assertApart([flags.output], [file]);
      }
      const view = await readView(file, flags);
      if (
        flags.list ||
        flags.full ||
        flags.exchange ||
        FILTERS.some((name) => flags[name] !== undefined)
      )
        await new Promise((written) => process.stdout.write(terminalText(view, flags), written));
      else if (flags.output !== undefined)
        await streamAtomically(flags.output, [viewHtml(view)], 0o600);
      else {
        console.log(printable(await openPage(viewHtml(view))));
        console.error("If no browser opens, open that file yourself, or add --list.");
      }
    });
};
