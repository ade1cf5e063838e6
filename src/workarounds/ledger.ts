/** Reads a ledger, and gives each mistake its line. */
import validRange from "semver/ranges/valid.js";
import { isMap, isNode, isScalar } from "yaml";
import { WitnessError } from "../errors.ts";
import { MIB, readText } from "../files.ts";
import { parseLedgerText, type LedgerDocument } from "./document.ts";
import { ledgerEntrySchema, ledgerSchema, type LedgerEntry } from "./format.ts";

export interface Ledger {
  path: string;
  entries: (LedgerEntry & { line: number })[];
}

export const MAX_LEDGER_BYTES = 4 * MIB;
const FIELDS = `An entry's fields are ${Object.keys(ledgerEntrySchema.shape).join(", ")}.`;

export function readLedger(path: string): Ledger {
  return ledgerOf(readText(path, MAX_LEDGER_BYTES), path);
}

export function ledgerOf(text: string, path: string): Ledger {
  const source = parseLedgerText(text, path);
  const mistake = (place: PropertyKey[], cause: string, next: string) =>
    new WitnessError(`${path}:${lineOf(source, place)}: ${cause}.`, next);

  const parsed = ledgerSchema.safeParse(source.value);
  if (!parsed.success) {
    const { issues } = parsed.error;
    const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
    const [{ path: place, message }] = issues as [(typeof issues)[number]];
    if (unknown && place[0] !== "format") {
      const [key = ""] = unknown.keys;
      throw mistake([...unknown.path, key], `"${key}" is not a field here`, FIELDS);
    }
    const field = place.at(-1);
    const subject = typeof field === "string" ? field : place.length ? "this item" : "the ledger";
    const next = place.length > 1 ? FIELDS : 'A ledger begins with "format: 1" and "workarounds:".';
    throw mistake(place, `${subject} ${message}`, next);
  }

  const ids = new Set<string>();
  const entries = parsed.data.workarounds.map((entry, index) => {
    const place = ["workarounds", index];
    if (ids.has(entry.id)) {
      throw mistake(place, `a second entry has the id "${entry.id}"`, "Give each its own id.");
    }
    ids.add(entry.id);
    const { versions = "" } = entry.client ?? entry.server ?? {};
    // Anything else that is no range is taken for one version, as the peer spells it.
    if (/^[<>=~^]/.test(versions) && validRange(versions) === null) {
      throw mistake(
        [...place, entry.client ? "client" : "server", "versions"],
        `"${versions}" is not a range of versions`,
        'Write it as npm does, without commas: ">=1.2 <2".',
      );
    }
    return { ...entry, line: lineOf(source, place) };
  });
  return { path, entries };
}

function lineOf(source: LedgerDocument, place: PropertyKey[]): number {
  if (place.length === 0) return 1;
  const parent = source.document.getIn(place.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === place.at(-1))?.key
    : source.document.getIn(place, true);
  const offset = isNode(node) ? node.range?.[0] : undefined;
  return offset === undefined ? lineOf(source, place.slice(0, -1)) : source.lineAt(offset);
}
