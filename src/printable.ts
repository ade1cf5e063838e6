/** Every text from a peer or a file goes through here on its way to a terminal or a log. */

// Controls, and the marks that reorder what follows them.
const CONTROLS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;
// GitHub obeys `::name` at the start of a line, even an indented one, and any word may come to
// start a line when text is wrapped. GitHub, Azure and TeamCity obey `##[` and its like anywhere.
const CI_COMMANDS = /(?<=(?<!\w):):(?=[a-z][a-z-]+(?:\s|::|$))|(?<=##(?:vso|teamcity)?)\[/u;
const UNSAFE = new RegExp(`${CONTROLS.source}|${CI_COMMANDS.source}`, "giu");
const SHORT: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const escaped = (char: string) =>
  SHORT[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** A peer's text on one line, with nothing in it that a terminal or a CI runner would act on. */
export function printable(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** The same, but keeping its line breaks. */
export function printableLines(text: string): string {
  return text.split(/\r?\n/).map(printable).join("\n");
}

/** Indented JSON that is safe to print. Our escapes are JSON's own, so the value stays the same. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(UNSAFE, (char) => (char === "\n" ? char : escaped(char)))}\n`;
}
