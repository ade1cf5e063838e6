/** Writes any text into a `.http` file so that it reads back as itself, and never as syntax. */
import { printable } from "../../printable.ts";
import type { Part } from "../shell/words.ts";

/** The version of our additions to the `.http` dialect. */
export const FIXTURE_FORMAT = 1;

const unicodeEscape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** What editors drop, rewrite or act on. */
const FRAGILE = String.raw`\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff`;
const SYNTAX_OR_FRAGILE = new RegExp(String.raw`\{{2,}|[${FRAGILE}]+|^\s+|\s+$`, "gu");
const NOT_IN_LITERAL = new RegExp(`[{}${FRAGILE}]`, "gu");

function literal(text: string): string {
  return `{{$literal ${JSON.stringify(text).replace(NOT_IN_LITERAL, unicodeEscape)}}}`;
}

/** One line: a URL, a header's name or value, or a whole body. */
export function spell(pieces: readonly Part[]): string {
  return pieces
    .map((piece) =>
      typeof piece === "string"
        ? piece.replace(SYNTAX_OR_FRAGILE, literal)
        : `{{${piece.variable}}}`,
    )
    .join("");
}

/** The same for text that begins a line, where more characters have a meaning. */
export function spellLine(pieces: readonly Part[]): string {
  return spell(pieces).replace(/^[#/<>@?&]/, literal);
}

/** A comment that no text can turn into a directive, or carry on to another line. */
export function comment(label: string, text: string): string {
  // In jq, a backslash at the end continues a comment.
  return `# ${label}: ${printable(text).replace(/\\+$/, "")}`;
}
