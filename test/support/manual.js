// Reads the README and the pages under docs/.
import MarkdownIt from "markdown-it";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const markdown = new MarkdownIt();
const parsed = new Map();

function tokensOf(file) {
  if (!parsed.has(file)) parsed.set(file, markdown.parse(readFileSync(file, "utf8"), {}));
  return parsed.get(file);
}

export const pagesIn = (root) => [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const linksOf = (file) =>
  tokensOf(file)
    .flatMap((token) => token.children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link) => link && !URL.canParse(link));

/** The anchors that GitHub gives to a page's headings. */
const anchorsOf = (file) =>
  tokensOf(file)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

/** The links to files and headings that do not exist under `root`. */
export const brokenLinks = (root) =>
  pagesIn(root).flatMap((page) =>
    linksOf(join(root, page))
      .filter((link) => {
        const [path, anchor] = link.split("#");
        const file = path ? join(root, dirname(page), path) : join(root, page);
        return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );

/** The lines of a page's shell examples that run mcp-witness. */
export const commandsOf = (file) =>
  tokensOf(file)
    .filter((token) => token.type === "fence" && token.info === "sh")
    .flatMap((token) => token.content.replaceAll("\\\n", " ").split("\n"))
    .filter((line) => line.startsWith("mcp-witness "));
