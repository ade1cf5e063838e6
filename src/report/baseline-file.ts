/** The baseline on disk: JSON with comments, which an update leaves in place. */
import { existsSync } from "node:fs";
import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import { z } from "zod";
import { WitnessError } from "../errors.ts";
import { MIB, readText, writeAtomically } from "../files.ts";
import type { Report } from "../results/report.ts";
import { turnsRed } from "../results/summary.ts";
import { JsonFile } from "../wire/json-file.ts";
import { dayOf, entryName, groupBy, worstFirst } from "./outline.ts";

const entrySchema = z.strictObject({
  check: z.string(),
  /** In a fleet, the one server that it is for. Without it, the entry is for all. */
  server: z.string().optional(),
  /** The worst verdict that it accepts. */
  verdict: z.enum(["fail", "warn", "advisory"]).optional(),
  reason: z.string().regex(/\S/, "say why this fault is accepted"),
});

export const baselineSchema = z.strictObject({
  $schema: z.string().optional(),
  format: z.literal(1),
  accepted: z.array(entrySchema),
});

export type BaselineEntry = z.infer<typeof entrySchema>;

const MAX_BASELINE_BYTES = 16 * MIB;
const EMPTY = '{\n  "format": 1,\n  "accepted": []\n}\n';
const NEXT =
  'A baseline reads { "format": 1, "accepted": [{ "check": "area/name", "reason": "why" }] }.';

/** Cuts out one entry and its comma. The library's removal would take a neighbour's comment along. */
function without(text: string, index: number): string {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, ["accepted", index]);
  if (!node) return text;
  const commaAfter = (end: number) => {
    const scanner = createScanner(text, true);
    scanner.setPosition(end);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const end = node.offset + node.length;
  const previous = node.parent?.children?.[index - 1];
  const comma = commaAfter(end) ?? (previous && commaAfter(previous.offset + previous.length));
  const lineStart = text.lastIndexOf("\n", node.offset);
  const alone =
    text.slice(lineStart, node.offset).trim() === "" && /^,?[ \t]*\r?\n/.test(text.slice(end));
  const from = alone ? lineStart - Number(text[lineStart - 1] === "\r") : node.offset;
  const edits = [{ offset: from, length: end - from, content: "" }];
  if (comma !== undefined) edits.push({ offset: comma, length: 1, content: "" });
  return applyEdits(text, edits);
}

function withAdded(text: string, entries: readonly BaselineEntry[]): string {
  const [first] = entries;
  if (!first) return text;
  // One edit for them all: each edit parses the whole file, and a fleet may add thousands.
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const mark = `"${"?".repeat(text.length)}"`;
  const formattingOptions = { insertSpaces: true, tabSize: 2, eol };
  const edits = modify(text, ["accepted", -1], mark.slice(1, -1), { formattingOptions });
  const added = entries.map((entry) => JSON.stringify(entry, null, 2)).join(",\n");
  return applyEdits(text, edits)
    .split(mark)
    .join(added.replaceAll("\n", `${eol}    `));
}

export class BaselineFile {
  readonly entries: BaselineEntry[];
  readonly #file: JsonFile;

  constructor(path: string, { mayBeNew = false } = {}) {
    if (!mayBeNew && !existsSync(path)) {
      throw new WitnessError(
        `There is no baseline at ${path}.`,
        "Add --update-baseline to write it.",
      );
    }
    const text = existsSync(path) ? readText(path, MAX_BASELINE_BYTES) : "";
    this.#file = new JsonFile(path, text.trim() === "" ? EMPTY : text, NEXT);
    this.entries = this.#file.validated(baselineSchema).accepted;
    const seen = new Set<string>();
    this.entries.forEach((entry, index) => {
      if (seen.has(entryName(entry))) {
        throw this.#file.mistakeAt(
          ["accepted", index],
          `repeats ${entryName(entry)}`,
          "Keep one of the two.",
        );
      }
      seen.add(entryName(entry));
    });
  }

  /** A misspelt id would accept nothing and never go stale. */
  assertKnown(isKnown: (check: string) => boolean): void {
    const index = this.entries.findIndex(({ check }) => !isKnown(check));
    if (index === -1) return;
    throw this.#file.mistakeAt(
      ["accepted", index, "check"],
      `is "${this.entries[index]?.check}", and there is no such check`,
      "Correct or remove the entry. mcp-witness list prints every id.",
    );
  }

  /** Writes the baseline that this report, judged by the present one, calls for. */
  update(report: Report): BaselineFile {
    const red = groupBy(
      worstFirst(report.results.filter((result) => turnsRed(result, report))),
      entryName,
    );
    const dropped = new Set([...(report.gate?.stale ?? []).map(entryName), ...red.keys()]);
    const reasons = new Map(this.entries.map((entry) => [entryName(entry), entry.reason]));
    const added = [...red].flatMap(([name, [worst]]) => {
      if (!worst) return [];
      const reason = reasons.get(name) ?? `Known since ${dayOf(report)}: ${worst.message}`;
      return entrySchema.parse({
        check: worst.check,
        server: worst.server,
        verdict: worst.verdict,
        reason,
      });
    });
    const kept = this.entries.reduceRight(
      (text, entry, index) => (dropped.has(entryName(entry)) ? without(text, index) : text),
      this.#file.text,
    );
    writeAtomically(this.#file.path, withAdded(kept, added));
    return new BaselineFile(this.#file.path);
  }
}
