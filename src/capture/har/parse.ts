import { printParseErrorCode, visit } from "jsonc-parser";
import { WitnessError } from "../../errors.ts";
import { WHAT_WE_READ } from "../open.ts";

/** A HAR file's JSON. Of one that is cut off, the entries that are whole. */
export function parseHar(path: string, text: string): { json: unknown; cutInLine?: number } {
  try {
    return { json: JSON.parse(text) };
  } catch {
    // JSON.parse does not always give the place, and its message quotes what may be a secret.
  }
  const { line, column, cause, atEnd, lastEntryEnd } = firstError(text);
  if (atEnd && lastEntryEnd > 0) {
    return { json: JSON.parse(`${text.slice(0, lastEntryEnd)}]}}`), cutInLine: line };
  }
  throw new WitnessError(
    `${path}, line ${line}, column ${column}: ${atEnd ? "the JSON is cut off" : `not valid JSON (${cause})`}.`,
    text.slice(0, 200).includes('"log"') ? "Export the HAR file again." : WHAT_WE_READ,
  );
}

const DEEPEST = 1000;
/** The root, `log`, `entries` and the entry. */
const ENTRY_DEPTH = 4;

function firstError(text: string) {
  const found = { line: 1, column: 1, cause: "", atEnd: false, lastEntryEnd: 0 };
  const stop = new Error("found");
  const fail = (cause: string, line: number, column: number) => {
    Object.assign(found, { cause, line: line + 1, column: column + 1 });
    throw stop;
  };
  let depth = 0;
  let inEntries = false;
  const enter = (_offset: number, _length: number, line: number, column: number) => {
    if (++depth > DEEPEST) fail(`nested deeper than ${DEEPEST}`, line, column);
  };
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectProperty: (name) =>
          void (depth <= 2 && (inEntries = name === "entries" && depth === 2)),
        onArrayEnd: () => void depth--,
        onObjectEnd: (offset) => {
          if (depth-- === ENTRY_DEPTH && inEntries) found.lastEntryEnd = offset + 1;
        },
        onError: (code, offset, length, line, column) => {
          found.atEnd = depth > 0 && offset + length >= text.trimEnd().length;
          const words = printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
          fail(words.toLowerCase(), line, column);
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (error !== stop) throw error;
  }
  return found;
}
