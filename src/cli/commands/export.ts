import { toHar } from "../../capture/har/write.ts";
import { readCapture } from "../../capture/open.ts";
import { redactFrames } from "../../capture/redact.ts";
import { WitnessError } from "../../errors.ts";
import { writeAtomically } from "../../files.ts";
import { jsonText, printable } from "../../printable.ts";
import type { Definition } from "../command.ts";
import { isSameFile } from "../../record/keep.ts";

export const define: Definition = (command) => {
  command
    .description("Write a capture as HAR, which browsers' network panels open.")
    .argument("<file>", "a capture, or any other file that judge reads")
    .option("-o, --out <file>", "write it here, not to the standard output")
    .option("--no-redact", "leave in the secrets that the file holds")
    .action(async (path: string, { out, redact }: { out?: string; redact: boolean }) => {
      if (out !== undefined && isSameFile(path, out)) {
        throw new WitnessError(
          `--out would replace ${path} itself.`,
          "Give the HAR file another name.",
        );
      }
      const { header, frames, warnings } = await readCapture(path);
      for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
      const har = toHar(
        redact && !header.redacted
          ? { header: { ...header, redacted: true }, frames: redactFrames(frames) }
          : { header, frames },
      );
      if (out === undefined) process.stdout.write(textOf(har, path));
      else writeAtomically(out, textOf(har, path), 0o600);
    });
};

function textOf(har: object, path: string): string {
  try {
    return jsonText(har);
  } catch {
    throw new WitnessError(
      `${path} is too large for one HAR file, whose limit is 512 MiB.`,
      "Export its start: head -n 100000 FILE | mcp-witness export -",
    );
  }
}
