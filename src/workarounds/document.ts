/** The ledger as YAML, before its fields are looked at. */
import { LineCounter, parseDocument, type Document } from "yaml";
import { messageOf, WitnessError } from "../errors.ts";

export const LEDGER_FORMAT = 1;

export interface LedgerDocument {
  document: Document;
  /** Every scalar is a string, so that the version 1.10 does not become 1.1. Blanks are left out. */
  value: unknown;
  lineAt(offset: number): number;
}

export function parseLedgerText(text: string, path: string): LedgerDocument {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const next = 'Mend the YAML there. A range needs quotes, as in versions: ">=1.2 <2".';
  try {
    const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
      schema: "failsafe",
      merge: true,
      prettyErrors: false,
      lineCounter,
    });
    const [error] = document.errors;
    if (error) throw new WitnessError(`${path}:${lineAt(error.pos[0])}: ${error.message}.`, next);
    return { document, value: document.toJS({ reviver: withoutBlanks }), lineAt };
  } catch (error) {
    throw error instanceof WitnessError
      ? error
      : new WitnessError(`${path}: ${messageOf(error)}`, next);
  }
}

function withoutBlanks(key: unknown, value: unknown): unknown {
  const blank = value === null || (typeof value === "string" && /^\s*(~|null)?\s*$/.test(value));
  return blank && !/^\d+$/.test(String(key)) ? undefined : value;
}
