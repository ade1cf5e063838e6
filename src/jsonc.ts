/** JSON as editors accept it: with comments and trailing commas. */
import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type ParseError,
} from "jsonc-parser";
import { WitnessError } from "./errors.ts";
import { MIB, readText } from "./files.ts";

export interface Document {
  value: unknown;
  /** The line of the value at a path, or of the nearest thing above it that exists. */
  lineOf(path: readonly (string | number)[]): number;
}

const CAUSES: Record<string, string> = {
  CommaExpected: "a comma is missing before this",
  ColonExpected: "a colon is missing",
  CloseBraceExpected: "a } is missing",
  CloseBracketExpected: "a ] is missing",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a name in double quotes is missing",
  EndOfFileExpected: "text follows the end of the document",
  UnexpectedEndOfString: "a string is not closed",
  UnexpectedEndOfComment: "a comment is not closed",
  InvalidEscapeCharacter: "a backslash in a string must be doubled",
  InvalidUnicode: "a backslash in a string must be doubled",
  InvalidCharacter: "a string holds a tab or another control character",
  InvalidSymbol: "this is not JSON; names and strings need straight double quotes",
};

/** Errors give the place and never the text, which may hold a secret. */
export function readJsonc(path: string, text = readText(path, 64 * MIB)): Document {
  const lineAt = (offset: number) => text.slice(0, offset).split(/\r\n|\r|\n/).length;
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error || !tree) {
      const code = error ? printParseErrorCode(error.error) : "";
      const cause = text.trim() === "" ? "the file is empty" : (CAUSES[code] ?? "this is not JSON");
      throw new WitnessError(
        `${path}:${lineAt(error?.offset ?? 0)}: ${cause}.`,
        "Mend the JSON there. Comments and trailing commas are fine.",
      );
    }
    const lineOf: Document["lineOf"] = (steps) => {
      const node = findNodeAtLocation(tree, [...steps]);
      return node ? lineAt(node.offset) : lineOf(steps.slice(0, -1));
    };
    return { value: getNodeValue(tree), lineOf };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new WitnessError(`${path} is nested too deeply.`, "Check that it is the right file.");
  }
}
