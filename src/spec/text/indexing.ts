import { DOCUMENT_PAGES } from "../documents.ts";
import { LATEST, REVISIONS } from "../revisions.ts";
import { type IndexFile, MARKS, type HashesByPage } from "../sentence-index.ts";
import { pagesOf, type Sentence, sentencesOf } from "./sentences.ts";

function shelve(sentences: Sentence[]): HashesByPage {
  const shelf: HashesByPage = {};
  const seen = new Set<string>();
  for (const { page, anchor, hash, level } of sentences) {
    if (seen.has(hash)) continue;
    seen.add(hash);
    const anchors = (shelf[page] ??= {});
    anchors[anchor] = `${anchors[anchor] ?? ""} ${hash}${level ? MARKS[level] : ""}`.trim();
  }
  return shelf;
}

/** The contents of `sentence-index.json` for a copy of the documents. */
export function buildIndex(specDir: string): IndexFile {
  const revisions = REVISIONS.map((revision) => {
    const pages = pagesOf(specDir, revision);
    return [revision, shelve(pages.flatMap((page) => sentencesOf(specDir, revision, page)))];
  });
  const others = [...DOCUMENT_PAGES.keys()].flatMap((page) =>
    sentencesOf(specDir, LATEST.modern, page),
  );
  return { ...Object.fromEntries(revisions), documents: shelve(others) } as IndexFile;
}
