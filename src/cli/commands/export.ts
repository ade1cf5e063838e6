import { Option } from "commander";
import { harText } from "../../capture/har/stream.ts";
import { openRedacted } from "../../capture/open-redacted.ts";
import { openCapture, type Capture } from "../../capture/open.ts";
import { WitnessError } from "../../errors.ts";
import { streamAtomically } from "../../files.ts";
import { printable } from "../../printable.ts";
import { keepHeapSmall, type Definition } from "../command.ts";
import { wholeNumber } from "../values.ts";
import { isSameFile } from "../../record/keep.ts";

interface Flags {
  format: "har" | "curl" | "http";
  exchange?: number;
  out?: string;
  redact: boolean;
}

export const define: Definition = (command) => {
  command
    .description("Write a capture as HAR, as shell lines with curl, or as a .http file.")
    .argument("<file>", "a capture, or any other file that judge reads")
    .addOption(
      new Option("--format <format>", "what to write")
        .choices(["har", "curl", "http"])
        .default("har"),
    )
    .option(
      "--exchange <n>",
      "for curl and http: only this exchange, and those that it needs",
      wholeNumber(1),
    )
    .option("-o, --out <file>", "write it here, not to the standard output")
    .option("--no-redact", "leave in the secrets that the file holds")
    .action(async (path: string, flags: Flags) => {
      const { format, exchange, out, redact } = flags;
      if (out !== undefined && isSameFile(path, out)) {
        throw new WitnessError(
          `--out would replace ${path} itself.`,
          "Give the new file another name.",
        );
      }
      if (format === "har" && exchange !== undefined) {
        throw new WitnessError(
          "A HAR file holds the whole capture.",
          "Add --format curl or --format http, or leave out --exchange.",
        );
      }
      await keepHeapSmall();
      const capture = await (redact ? openRedacted(path) : openCapture(path));
      const text =
        format === "har"
          ? harText(capture.header, capture.frames)
          : [await scriptText(capture, flags)];
      if (out === undefined) await print(text);
      else await streamAtomically(out, text, 0o600);
      for (const warning of capture.warnings) console.error(`warning: ${printable(warning)}`);
    });
};

async function scriptText(capture: Capture, { format, exchange }: Flags): Promise<string> {
  const { excerptOf } = await import("../../script/excerpt.ts");
  const { exchanges, target } = await excerptOf(capture, exchange);
  if (format === "http") {
    const { fixtureOf } = await import("../../script/http-file/fixture.ts");
    return fixtureOf(exchanges, "true").http;
  }
  const { reproOf } = await import("../../script/shell/repro.ts");
  return `${reproOf(exchanges, target, { arguments: true })}\n`;
}

/** Waits for each piece to be taken, so that a slow reader does not fill our memory. */
async function print(pieces: Iterable<string> | AsyncIterable<string>): Promise<void> {
  for await (const piece of pieces) {
    const readerIsGone = await new Promise((resolve) => process.stdout.write(piece, resolve));
    if (readerIsGone) return;
  }
}
