/** Adds the entry that `settle` drafted to a ledger, keeping the ledger's comments. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isMap, isSeq, Scalar, YAMLSeq, type YAMLMap } from "yaml";
import { WitnessError } from "../errors.ts";
import { readText, writeAtomically } from "../files.ts";
import { readReport } from "../report/stored.ts";
import { LEDGER_FORMAT, parseLedgerText } from "./document.ts";
import type { LedgerEntry } from "./format.ts";
import { ledgerOf, MAX_LEDGER_BYTES } from "./ledger.ts";
import type { Scope } from "./scope.ts";

export type EntryFields = Scope &
  Partial<Pick<LedgerEntry, "id" | "owner" | "ticket" | "fixedIn" | "reviewBy" | "declined">>;

const EMPTY_LEDGER = `# Concessions to faulty peers. Check them with: mcp-witness workarounds check CAPTURE...
# MCP 2026-07-28 says that behaviour SHOULD NOT depend on clientInfo or serverInfo.
# Each entry here does so knowingly, which is why it has an owner and a date.
format: ${LEDGER_FORMAT}
workarounds:
`;

/** `bundle` is the folder that `settle --out` wrote, or its JSON report. */
export async function addWorkaround(
  ledger: string,
  bundle: string,
  fields: EntryFields = {},
): Promise<LedgerEntry> {
  const draft = await draftIn(bundle);
  fill(draft, fields);
  const before = existsSync(ledger) ? readText(ledger, MAX_LEDGER_BYTES) : "";
  const text = before.trim() === "" ? EMPTY_LEDGER : before;
  const id = String(draft.get("id"));
  const taken = ledgerOf(text, ledger).entries.find((entry) => entry.id === id);
  if (taken) {
    throw new WitnessError(
      `${ledger}:${taken.line}: there is already an entry "${id}".`,
      "Edit that entry, or give this one another id with --id.",
    );
  }
  const after = appended(text, draft, ledger);
  const added = ledgerOf(after, `The new entry for ${ledger}`).entries.at(-1) as LedgerEntry;
  const mode = statSync(ledger, { throwIfNoEntry: false })?.mode;
  writeAtomically(ledger, text.includes("\r\n") ? after.replace(/\r?\n/g, "\r\n") : after, mode);
  return added;
}

async function draftIn(bundle: string): Promise<YAMLMap> {
  const isFolder = statSync(bundle, { throwIfNoEntry: false })?.isDirectory();
  const path = isFolder ? join(bundle, "report.json") : bundle;
  const { settlement } = await readReport(path);
  const list = parseLedgerText(settlement?.ledgerEntry ?? "", path).document.contents;
  const [draft] = isSeq(list) ? list.items : [];
  if (isMap(draft)) return draft;
  throw new WitnessError(
    settlement
      ? `${path} holds no entry: its ruling, "${settlement.party}", names no peer to work around.`
      : `${path} is not a report of settle.`,
    "Give the folder that settle --out wrote for a dispute with a client or a server at fault.",
  );
}

function fill(draft: YAMLMap, { name, versions, ...fields }: EntryFields): void {
  const set = (path: string[], value: string | undefined) => {
    if (value === undefined) return;
    draft.setIn(path, Object.assign(new Scalar(value), { type: Scalar.QUOTE_DOUBLE }));
  };
  if (fields.declined?.trim() === "") {
    throw new WitnessError(
      "A decision to decline needs its reason.",
      'Write --decline "because …".',
    );
  }
  const side = draft.has("server") ? "server" : "client";
  set([side, "name"], name);
  set([side, "versions"], versions);
  // A refusal does not expire, unless the user wants it to.
  if (fields.declined !== undefined) draft.delete("reviewBy");
  for (const [key, value] of Object.entries(fields)) set([key], value);
}

function appended(text: string, entry: YAMLMap, path: string): string {
  const { document } = parseLedgerText(text, path);
  const found = document.get("workarounds", true);
  const list = isSeq(found) ? found : new YAMLSeq();
  if (list.items.length === 0) list.flow = false;
  entry.spaceBefore = list.items.length > 0;
  list.add(entry);
  document.set("workarounds", list);
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
