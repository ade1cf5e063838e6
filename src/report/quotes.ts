import type { Report } from "../results/report.ts";
import type { Citation } from "../spec/clause.ts";
import { clauseById } from "../checks/index.ts";
import { resolveSpecDir } from "../spec/copy.ts";
import { quoterFor } from "../spec/quoter.ts";
import { isRevision, LATEST, REVISIONS } from "../spec/revisions.ts";

/**
 * The report with each clause's sentence, taken from `specDir`, `MCP_WITNESS_SPEC_DIR` or the
 * cache that `spec fetch` fills. Without a copy, the report is unchanged.
 */
export function withQuotes(report: Report, specDir?: string): Report {
  const folder = resolveSpecDir(specDir);
  if (folder === undefined) return report;
  const quoteOf = quoterFor(folder);
  const quoted = (citation: Citation, revision: string | undefined): Citation => {
    const clause = clauseById(citation.id);
    const quote = clause && isRevision(revision) && quoteOf(clause, revision);
    return quote ? { ...citation, quote } : citation;
  };
  // The results of a fleet share their citations, and go on doing so.
  const made = new Map<Citation, Record<string, Citation>>();
  const results = report.results.map((result) => {
    const { clause, revision } = result;
    if (!isRevision(revision)) return result;
    const byRevision = made.get(clause) ?? {};
    made.set(clause, byRevision);
    return { ...result, clause: (byRevision[revision] ??= quoted(clause, revision)) };
  });
  if (!report.settlement) return { ...report, results };
  const differences = report.settlement.differences.map(({ clause, ...difference }) =>
    clause ? { ...difference, clause: quoted(clause, revisionOf(clause)) } : difference,
  );
  return { ...report, results, settlement: { ...report.settlement, differences } };
}

/** A clause of any other document is the same in every revision under which it holds. */
function revisionOf({ id, document }: Citation): string {
  const stated = REVISIONS.filter((revision) => clauseById(id)?.sources[revision]);
  return stated.find((revision) => document.includes(revision)) ?? stated.at(-1) ?? LATEST.modern;
}
