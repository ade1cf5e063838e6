// Prints each distinct sentence of some pages once: its hash, its level, the revisions that have
// it (1 is the oldest) and the clauses that account for it.
//
//   node scripts/sentences.js [--all] [--open] [--grep REGEX] PAGE…
//
// A PAGE is the start of a page's name, such as `server/tools`, `rfc9728` or `ext-tasks`; end it
// with `$` to match the whole name. `--all` adds the sentences without a keyword, and `--open`
// leaves out those that a clause accounts for.
import { parseArgs } from "node:util";
import { importSource, specDir } from "./source.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { all: { type: "boolean" }, open: { type: "boolean" }, grep: { type: "string" } },
});
const { CLAUSES, REVISIONS, DOCUMENT_PAGES, pagesOf, sentencesOf } = await importSource(
  "checks/index.ts",
  "spec/text/sentences.ts",
  "spec/documents.ts",
  "spec/revisions.ts",
);

const wanted = new RegExp(`^(${positionals.join("|")})`);
const pattern = new RegExp(values.grep ?? "", "i");

const othersIn = (revision) =>
  [...DOCUMENT_PAGES.values()]
    .filter(({ document }) => document.revisions.includes(revision))
    .map(({ page }) => page);

// Newest first, so that a sentence is shown in its latest wording and place.
const found = new Map();
for (const revision of REVISIONS.toReversed()) {
  for (const page of [...pagesOf(specDir, revision), ...othersIn(revision)]) {
    if (!wanted.test(page)) continue;
    for (const sentence of sentencesOf(specDir, revision, page)) {
      if (!found.has(sentence.hash)) found.set(sentence.hash, { ...sentence, numbers: new Set() });
      found.get(sentence.hash).numbers.add(REVISIONS.indexOf(revision) + 1);
    }
  }
}

const sections = new Map();
for (const { hash, level, page, anchor, text, numbers } of found.values()) {
  const ids = CLAUSES.filter(({ sentences }) => sentences.includes(hash)).map(({ id }) => id);
  if (!(level || values.all) || (values.open && ids.length > 0) || !pattern.test(text)) continue;
  const revisions = [...numbers].sort().join("");
  const line = `${hash} ${level ?? "-"} ${revisions} ${text}${ids.length ? ` [${ids}]` : ""}`;
  const section = `${page}#${anchor}`;
  sections.set(section, [...(sections.get(section) ?? []), line]);
}

console.log(REVISIONS.map((revision, index) => `${index + 1}=${revision}`).join(" "));
const byPage = ([a], [b]) => a.split("#")[0].localeCompare(b.split("#")[0]);
for (const [section, lines] of [...sections].sort(byPage)) {
  console.log(`## ${section}\n${lines.join("\n")}`);
}
