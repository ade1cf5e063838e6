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

const UNSAFE_IN_JSON = new RegExp(`(?!\\n)${CONTROLS.source}|${CI_COMMANDS.source}`, "giu");
const ITEMS_A_PIECE = 100;

const indented = (value: unknown) =>
  JSON.stringify(value, null, 2).replace(UNSAFE_IN_JSON, escaped);

/** Indented JSON that is safe to print. Our escapes are JSON's own, so the value stays the same. */
export function jsonText(value: unknown): string {
  return `${indented(value)}\n`;
}

/** The same text in pieces, for an object whose arrays are too long to hold as one string. */
export function* jsonPieces(whole: object): Iterable<string> {
  let before = "{";
  for (const [key, value] of Object.entries(whole) as [string, unknown][]) {
    if (value === undefined) continue;
    if (Array.isArray(value) && value.length > 0) {
      // Each part is written as the whole member would be, and then loses its brackets.
      const opening = indented({ [key]: [] }).slice(0, -"]\n}".length);
      for (let at = 0; at < value.length; at += ITEMS_A_PIECE) {
        const part = indented({ [key]: value.slice(at, at + ITEMS_A_PIECE) });
        const items = part.slice(opening.length, -"\n  ]\n}".length);
        yield at === 0 ? before + opening.slice(1) + items : `,${items}`;
      }
      yield "\n  ]";
    } else yield before + indented({ [key]: value }).slice(1, -"\n}".length);
    before = ",";
  }
  yield before === "{" ? "{}\n" : "\n}\n";
}
