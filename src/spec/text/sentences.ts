/** Reads a copy of the documents as sentences, each with the hash by which a clause names it. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../files.ts";
import type { Level } from "../clause.ts";
import { DOCUMENT_PAGES, type DocumentFile } from "../documents.ts";
import type { Revision } from "../revisions.ts";
import { kramdownStatements, rfcTextStatements } from "./ietf.ts";
import { type Statement, statementsOf } from "./markdown.ts";
import { levelOf } from "./prose.ts";
import { rfcStatements } from "./rfc.ts";
import { schemaStatements } from "./schema.ts";

export interface Sentence extends Statement {
  page: string;
  hash: string;
  level?: Level;
}

/** What a page is about. It stays the same when a revision moves or splits the page. */
function topicOf(page: string): string {
  if (page === "basic/messages") return "basic";
  return /transports|authorization/.exec(page)?.[0] ?? page.slice(page.lastIndexOf("/") + 1);
}

/** Case and punctuation do not count, so a sentence keeps its hash across light edits. */
export function hashOf(page: string, text: string): string {
  const words = text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const digest = createHash("sha256")
    .update(`${topicOf(page)} ${words}`)
    .digest();
  return digest.readUIntBE(0, 6).toString(36).slice(-6);
}

/** The file that holds a page, if this copy has it. */
export function fileOf(specDir: string, revision: Revision, page: string): string | undefined {
  const prose = join("docs/specification", revision, page);
  const other = DOCUMENT_PAGES.get(page);
  const paths = other
    ? [other.path]
    : page === "schema"
      ? [`schema/${revision}/schema.json`]
      : [`${prose}.mdx`, `${prose}/index.mdx`];
  return paths.map((path) => join(specDir, path)).find((path) => existsSync(path));
}

/** The pages of a revision, with `schema` last. */
export function pagesOf(specDir: string, revision: Revision): string[] {
  const folder = join(specDir, "docs/specification", revision);
  const pages = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".mdx") && file !== "schema.mdx")
    .map((file) => file.replaceAll("\\", "/").replace(/(\/index)?\.mdx$/, ""));
  return [...pages.sort(), "schema"];
}

type Reader = (source: string, sections?: readonly string[]) => Statement[];

const READERS: Record<DocumentFile["format"], Reader> = {
  markdown: statementsOf,
  "json-schema": schemaStatements,
  "rfc-xml": rfcStatements,
  "rfc-text": rfcTextStatements,
  kramdown: kramdownStatements,
};

export function sentencesOf(specDir: string, revision: Revision, page: string): Sentence[] {
  const file = fileOf(specDir, revision, page);
  if (file === undefined) return [];
  const other = DOCUMENT_PAGES.get(page);
  const read = READERS[other?.format ?? (page === "schema" ? "json-schema" : "markdown")];
  return read(readText(file), other?.document.sections).map(({ text, anchor }) => ({
    text,
    page,
    anchor,
    hash: hashOf(page, text),
    level: levelOf(text),
  }));
}
