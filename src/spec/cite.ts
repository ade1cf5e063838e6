import type { Citation, Clause, Source } from "./clause.ts";
import { REPOSITORIES, RFCS } from "./origins.ts";
import { has, type Revision } from "./revisions.ts";

function urlOf({ page, anchor }: Source, revision: Revision): string {
  if (page in RFCS) return `https://www.rfc-editor.org/rfc/${page}#${anchor}`;
  if (page === "schema" && !has(revision, "schemaPage")) {
    const { url, commit } = REPOSITORIES.mcp;
    return `${url}/blob/${commit}/schema/${revision}/schema.json`;
  }
  const path = page === "index" ? revision : `${revision}/${page}`;
  return `https://modelcontextprotocol.io/specification/${path}${anchor && `#${anchor}`}`;
}

function documentOf({ page, anchor }: Source, revision: Revision): string {
  const rfc = RFCS[page];
  if (!rfc) return `MCP ${revision}, ${page}`;
  return `${rfc.name} ${anchor.replace("section-", "§")}, ${rfc.date}`;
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
