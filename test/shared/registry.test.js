import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLAUSES } from "../../src/checks/index.ts";
import { buildIndex } from "../../src/spec/text/indexing.ts";
import { pagesOf, sentencesOf } from "../../src/spec/text/sentences.ts";
import { DOCUMENT_PAGES, DOCUMENTS } from "../../src/spec/documents.ts";
import { quoterFor } from "../../src/spec/quoter.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import index from "../../src/spec/sentence-index.json";
import { root } from "../support/command.js";
import { specDir } from "../support/outside.js";

const sentencesIn = (revision, pages = pagesOf(specDir, revision)) =>
  pages.flatMap((page) => sentencesOf(specDir, revision, page));
const EVERY_SENTENCE = [
  ...REVISIONS.flatMap((revision) => sentencesIn(revision)),
  ...sentencesIn(REVISIONS[0], [...DOCUMENT_PAGES.keys()]),
];
const wordsOf = (text) => text.toLowerCase().match(/[a-z0-9]+(?:[-_./][a-z0-9]+)*/g) ?? [];

test("the index is the one that the documents give", () => {
  expect(index).toEqual(buildIndex(specDir));
});

test("no two different sentences share a hash", () => {
  const texts = new Map();
  const clashes = EVERY_SENTENCE.filter(({ hash, text }) => {
    const letters = text.toLowerCase().replace(/[^a-z0-9]/g, "");
    if (!texts.has(hash)) texts.set(hash, letters);
    return texts.get(hash) !== letters;
  });
  expect(clashes).toEqual([]);
});

describe.each(REVISIONS)("%s", (revision) => {
  const stated = CLAUSES.filter(({ sources }) => sources[revision]);

  test("every clause resolves to its sentence", () => {
    const quoteOf = quoterFor(specDir);
    expect(stated.length).toBeGreaterThan(100);
    expect(stated.filter((clause) => !quoteOf(clause, revision)).map(({ id }) => id)).toEqual([]);
  });

  test("every MUST is accounted for by a clause of that level", () => {
    const musts = stated.filter(({ sources }) => sources[revision].level === "MUST");
    const accounted = new Set(musts.flatMap(({ sentences }) => sentences));
    const open = sentencesIn(revision).filter(
      ({ level, hash }) => level === "MUST" && !accounted.has(hash),
    );
    expect([...new Set(open.map(({ hash, page }) => `${hash} ${page}`))]).toEqual([]);
  });

  // The extractor could lose a MUST, and the test above would then be none the wiser.
  test("the extractor loses no MUST of a page", () => {
    const count = (text) => text.match(/\bMUST\b/g)?.length ?? 0;
    const short = pagesOf(specDir, revision).filter((page) => {
      if (page === "schema") return false;
      const base = join(specDir, "docs/specification", revision, page);
      const source = readFileSync(
        existsSync(`${base}.mdx`) ? `${base}.mdx` : `${base}/index.mdx`,
        "utf8",
      );
      const found = sentencesOf(specDir, revision, page).map(({ text }) => text);
      return count(found.join(" ")) < count(source.replace(/```[^]*?```/g, ""));
    });
    expect(short).toEqual([]);
  });
});

describe.each(DOCUMENTS.filter(({ sections }) => !sections))("$name", (document) => {
  const revision = document.revisions.at(-1);
  const pages = document.files.map(({ page }) => page);
  const sentences = sentencesIn(revision, pages);

  test("its sentences are whole, and hold nothing of a page's header or footer", () => {
    expect(sentences.filter(({ level }) => level === "MUST").length).toBeGreaterThan(0);
    expect(sentences.filter(({ text }) => /\[Page \d|\{\{.*\}\}/.test(text))).toEqual([]);
  });

  const cited = CLAUSES.filter(({ sources }) => pages.includes(sources[revision]?.page));
  test.runIf(document.extension && cited.length > 0)("every MUST is in a clause", () => {
    const accounted = new Set(CLAUSES.flatMap((clause) => clause.sentences));
    const open = sentences.filter(({ level, hash }) => level === "MUST" && !accounted.has(hash));
    expect(open.map(({ hash, page }) => `${hash} ${page}`)).toEqual([]);
  });
});

const RUN = 10;

function* runsOf(text) {
  const words = wordsOf(text);
  for (let at = 0; at + RUN <= words.length; at++) yield words.slice(at, at + RUN).join(" ");
}

test(`no file of the project shares a run of ${RUN} words with a sentence of the documents`, () => {
  // A sentence that only lists names, such as the log levels, is no prose to borrow.
  const prose = EVERY_SENTENCE.map(({ text }) =>
    text.replace(/`[^`]*`(,? (or |and )?`[^`]*`){2,}/g, " \0 "),
  );
  const theirs = new Set(
    prose.flatMap((text) => text.split("\0").flatMap((part) => [...runsOf(part)])),
  );
  const files = execFileSync("git", ["ls-files", "-z"], { cwd: root, encoding: "utf8" }).split(
    "\0",
  );
  const borrowed = files
    .filter(
      (file) => /\.(ts|tsx|js|md|py|yml|html|http)$/.test(file) && existsSync(join(root, file)),
    )
    .flatMap((file) => {
      const run = [...runsOf(readFileSync(join(root, file), "utf8"))].find((each) =>
        theirs.has(each),
      );
      return run ? [`${file}: ${run}`] : [];
    });
  expect(files.length).toBeGreaterThan(100);
  expect(borrowed).toEqual([]);
});
