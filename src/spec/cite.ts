import type { Citation, Clause, Source } from "./clause.ts";
import { DOCUMENT_PAGES, REPOSITORIES } from "./documents.ts";
import { has, type Revision } from "./revisions.ts";

function urlOf({ page, anchor }: Source, revision: Revision): string {
  const file = DOCUMENT_PAGES.get(page);
  if (file) return anchor && file.format !== "json-schema" ? `${file.url}#${anchor}` : file.url;
  if (page === "schema" && !has(revision, "schemaPage")) {
    const { url, commit } = REPOSITORIES.mcp;
    return `${url}/blob/${commit}/schema/${revision}/schema.json`;
  }
  const path = page === "index" ? revision : `${revision}/${page}`;
  return `https://modelcontextprotocol.io/specification/${path}${anchor && `#${anchor}`}`;
}

function documentOf({ page, anchor }: Source, revision: Revision): string {
  const document = DOCUMENT_PAGES.get(page)?.document;
  if (!document) return `MCP ${revision}, ${page}`;
  const section = anchor.replace("section-", " §").replace("appendix-", " Appendix ");
  return `${document.name}${document.extension ? "" : section}, ${document.date}`;
}

/** The clause as one revision states it, if it does. */
export function cite(clause: Clause, revision: Revision): Citation | undefined {
  const source = clause.sources[revision];
  if (!source) return undefined;
  return {
    id: clause.id,
    level: source.level,
    url: urlOf(source, revision),
    document: documentOf(source, revision),
    summary: clause.summary,
  };
}
