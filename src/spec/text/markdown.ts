/** Finds the statements in the Markdown that the pages and the schemas' descriptions are written in. */
import { levelOf, splitSentences } from "./prose.ts";

export interface Statement {
  text: string;
  anchor: string;
}

interface Block {
  kind: "paragraph" | "item" | "row";
  text: string;
  indent: number;
  anchor: string;
}

/** The fragment that the specification's site gives a heading. */
export function slugOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^a-z0-9_&/+$\s.-]/g, "")
    .trim()
    .replace(/[\s.-]+/g, "-")
    .replace(/[&/+$]/g, encodeURIComponent);
}

function plain(markdown: string): string {
  return markdown
    .replace(/\[((?:[^[\]]|\[[^\]]*\])+)\](?:\((?:[^()]|\([^)]*\))*\)|\[[\w-]+\])/g, "$1")
    .replace(/\{@link\s+([^}]*)\}/g, "$1")
    .replace(/(`[^`]*`)|\*\*|\\(?=[_*<>{}|[\]])/g, "$1")
    .replace(/(?<=^|[\s("])_([^_`]+)_(?=$|[\s.,;:)"])/g, "$1")
    .replace(/&mdash;/g, "—")
    .replace(/\s+/g, " ")
    .trim();
}

function* proseLines(markdown: string): Generator<string> {
  let fence: string | undefined;
  for (const line of markdown.replace(/^---\r?\n[^]*?\n---/, "").split(/\r?\n/)) {
    const mark = /^\s*(```+)/.exec(line)?.[1];
    if (fence === undefined && mark === undefined) {
      yield line
        .replace(/^\s*>\s?|^:::.*/, "")
        .replace(/<\/?(Note|Info|Warning|Tip|div)\b[^>]*>/g, "");
    } else if (fence === undefined) {
      fence = mark;
      yield "";
    } else if (mark === fence) fence = undefined;
  }
}

function blocksOf(markdown: string): Block[] {
  const blocks: Block[] = [];
  const headings = new Map<string, number>();
  let anchor = "";
  let open: Block | undefined;
  for (const line of proseLines(markdown.replace(/<CardGroup[^]*?<\/CardGroup>/g, ""))) {
    const heading = /^#+\s+(.*)/.exec(line)?.[1];
    const item = /^\s*(?:[-*]|\d+\.)\s+(.*)/.exec(line)?.[1];
    const indent = line.search(/\S/);
    if (heading !== undefined) {
      const slug = slugOf(heading);
      const count = (headings.get(slug) ?? 0) + 1;
      headings.set(slug, count);
      anchor = count > 1 ? `${slug}-${count}` : slug;
      open = undefined;
    } else if (/^[\s|:-]*$|^\[[\w-]+\]: /.test(line)) open = undefined;
    else if (line[indent] === "|") {
      blocks.push({ kind: "row", text: line.trim().replace(/^\||\|$/g, ""), indent, anchor });
      open = undefined;
    } else if (item !== undefined) {
      blocks.push((open = { kind: "item", text: item, indent, anchor }));
    } else if (open) open.text += ` ${line}`;
    else blocks.push((open = { kind: "paragraph", text: line, indent, anchor }));
  }
  return blocks;
}

/** A sentence that ends in a colon, and so opens a list. */
interface Opening {
  statement: Statement;
  /** Items indented at least this far belong to it. */
  depth: number;
}

/**
 * Every sentence, list item and table row. An item that only completes the sentence before its
 * list ("Servers MUST: …") is joined to that sentence, so that each duty stands alone.
 */
export function statementsOf(markdown: string): Statement[] {
  const statements = new Set<Statement>();
  let openings: Opening[] = [];
  for (const { kind, text, indent, anchor } of blocksOf(markdown)) {
    const sentences = kind === "row" ? [plain(text)] : splitSentences(plain(text));
    openings = openings.filter(({ depth, statement }) => {
      return statement.anchor === anchor && indent >= depth + (kind === "item" ? 0 : 1);
    });
    const opening = openings.at(-1)?.statement;
    const [first] = sentences;
    if (kind === "item" && opening && first && completes(opening.text, first)) {
      sentences[0] = `${opening.text} ${first}`;
      statements.delete(opening);
    }
    const made = sentences.map((sentence) => ({ text: sentence, anchor }));
    for (const statement of made) statements.add(statement);
    const last = made.at(-1);
    if (last?.text.endsWith(":")) {
      openings.push({ statement: last, depth: kind === "item" ? indent + 1 : indent });
    }
  }
  return [...statements];
}

function completes(opening: string, item: string): boolean {
  return levelOf(opening) ? !levelOf(item) : /^(MUST|SHOULD|MAY)\b/.test(item);
}
