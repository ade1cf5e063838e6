/** Text for a POSIX shell. Whatever a peer sent stays data, and every line may be indented. */
import { printable } from "../../printable.ts";

/** Literal text, or the value of a variable. */
export type Part = string | { variable: string };

/** How text becomes bytes. Header values are Latin-1. */
type Encoding = "utf8" | "latin1";

const LINE = 76;
const PIECE = 66;
/** A longer text is laid over several lines. */
const LONGEST_WORD = 400;

const inQuotes = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function isPlain(part: Part, encoding: Encoding): boolean {
  if (typeof part !== "string") return true;
  return printable(part) === part && (encoding === "utf8" || /^[ -~]*$/.test(part));
}

/** Neighbouring texts share their quotes. */
function joined(parts: readonly Part[]): string {
  const merged: Part[] = [];
  for (const part of parts) {
    const before = merged.at(-1);
    if (typeof part === "string" && typeof before === "string") merged.splice(-1, 1, before + part);
    else if (part !== "") merged.push(part);
  }
  // A person writes "Name: $VALUE", where nothing in the text has a meaning in double quotes.
  const simple = merged.every((part, at) =>
    typeof part === "string" ? /^[\w :/.?=&-]*$/.test(part) : at === merged.length - 1,
  );
  if (simple && merged.length > 1) {
    return `"${merged.map((part) => (typeof part === "string" ? part : `$${part.variable}`)).join("")}"`;
  }
  const texts = merged.map((part) =>
    typeof part === "string" ? inQuotes(part) : `"$${part.variable}"`,
  );
  return texts.join("") || "''";
}

/** Whether a text can stand in quotes as it is, on one line. */
export function fitsOneWord(parts: readonly Part[]): boolean {
  const texts = parts.filter((part) => typeof part === "string");
  return texts.join("").length <= LONGEST_WORD && texts.every((text) => isPlain(text, "utf8"));
}

/** As `printf %b` reads it. */
function escaped(text: string, encoding: Encoding): string {
  // A doubled colon, or a bracket after "##", may start a command to a CI runner.
  return text.replace(/[^ -[\]-~]|(?<=:):|(?<=##\w{0,8})\[/gu, (char) => {
    if (char === "\\") return "\\\\";
    if (char === "\n") return "\\n";
    if (!":[".includes(char) && isPlain(char, encoding)) return char;
    const bytes = [...Buffer.from(char, encoding)];
    return bytes.map((byte) => `\\0${byte.toString(8).padStart(3, "0")}`).join("");
  });
}

/** One word of a command line. */
export function word(text: string | readonly Part[], encoding: Encoding = "utf8"): string {
  if (typeof text === "string" && /^[\w@%+:,./-]+$/.test(text)) return text;
  const parts = typeof text === "string" ? [text] : text;
  if (parts.every((part) => isPlain(part, encoding))) return joined(parts);
  const safe = parts.map((part) => (typeof part === "string" ? escaped(part, encoding) : part));
  return `"$(printf %b ${joined(safe)})"`;
}

/** Cuts text into pieces that fit a line, after a comma where one is near. */
function cut(text: string): string[] {
  return (
    text.match(new RegExp(`[^]{1,${PIECE}}$|[^]{30,${PIECE - 1}},|[^]{1,${PIECE}}`, "gu")) ?? []
  );
}

/** The words of a `printf` that writes exactly these bytes, however many. */
export function printf(parts: readonly Part[]): string[] {
  const plain = parts.every((part) => isPlain(part, "utf8"));
  const pieces = parts.flatMap((part) =>
    typeof part === "string"
      ? cut(part).map((piece) => inQuotes(plain ? piece : escaped(piece, "utf8")))
      : joined([part]),
  );
  return [plain ? "printf %s" : "printf %b", ...(pieces.length > 0 ? pieces : ["''"])];
}

/** Lays one command over as many lines as it needs. A pipe starts a line. */
export function commandLines(words: readonly string[]): string[] {
  const lines: string[] = [];
  let line = "";
  for (const next of words) {
    if (line !== "" && (line.length + next.length + 3 > LINE || next.startsWith("| "))) {
      lines.push(`${line} \\`);
      line = `  ${next}`;
    } else line += line === "" ? next : ` ${next}`;
  }
  return [...lines, line];
}

export function sleep(ms: number | undefined): string[] {
  return ms && ms > 0 ? [`sleep ${Math.ceil(ms) / 1000}`] : [];
}
