/** Text that stays text in GitHub's Markdown. */
import { printable, printableLines } from "../../printable.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;" };

/** Mentions, references, emoji codes and addresses come alive anywhere but in code. */
const LIVE = /@\w|#\d|\/\/|www\.|:\w{1,40}:/i;

export function inline(text: string): string {
  return printable(text)
    .trim()
    .split(/([ |`])/)
    .map((piece) =>
      LIVE.test(piece)
        ? `\`${piece}\``
        : piece.replace(/[&<>`\\*_[\]|~$]/g, (char) => ENTITIES[char] ?? `\\${char}`),
    )
    .join("")
    .replace(/^(\d+(?=[.)](?: |$))|(?=[#+=-]))/, "$1\\");
}

/** An id or a flag. */
export function code(text: string): string {
  return /^[\w ./:=-]+$/.test(text) ? `\`${text}\`` : inline(text);
}

export function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printableLines(text.trimEnd())}\n${fence}`;
}

/** The cells are Markdown already. */
export function table([head = [], ...rows]: readonly (readonly string[])[]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join("\n");

/** The summary is our own text. */
export function folded(summary: string, content: string): string {
  return `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;
}

export function blocks(...parts: (string | false | 0 | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
