import type { Citation, Clause } from "./clause.ts";
import type { Revision } from "./revisions.ts";

/** The clause as one revision states it, if it does. */
export function cite(clause: Clause, revision: Revision): Citation | undefined {
  const source = clause.sources[revision];
  if (!source) return undefined;
  const { level, page, anchor } = source;
  return {
    id: clause.id,
    level,
    url: `https://modelcontextprotocol.io/specification/${revision}/${page}#${anchor}`,
    document: `MCP ${revision}, ${page}`,
    summary: clause.summary,
  };
}
