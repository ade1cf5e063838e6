import type { Clause } from "./clause.ts";
import { type Sentence, sentencesOf } from "./text/sentences.ts";
import { DOCUMENT_PAGES } from "./documents.ts";
import type { Revision } from "./revisions.ts";

/** Gives a clause's sentence, unless the copy lacks it or words it differently. */
export type Quoter = (clause: Clause, revision: Revision) => string | undefined;

/** Reads each page of the copy at most once, and only when a clause needs it. */
export function quoterFor(specDir: string): Quoter {
  const pages = new Map<string, Sentence[]>();
  return (clause, revision) => {
    const source = clause.sources[revision];
    if (!source) return undefined;
    const key = DOCUMENT_PAGES.has(source.page) ? source.page : `${revision}/${source.page}`;
    const sentences = pages.get(key) ?? sentencesOf(specDir, revision, source.page);
    pages.set(key, sentences);
    return sentences.find(({ hash }) => hash === source.hash)?.text;
  };
}
