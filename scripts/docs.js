// Writes the pages of docs/ that are generated from the checks and the clause registry.
import { mkdirSync, writeFileSync } from "node:fs";
import { importSource, root } from "./source.js";

const { checksPage, coverage, coveragePage, listChecks } = await importSource(
  "api/reference.ts",
  "report/reference/pages.ts",
);
mkdirSync(`${root}docs`, { recursive: true });
writeFileSync(`${root}docs/checks.md`, checksPage(listChecks()));
writeFileSync(`${root}docs/coverage.md`, coveragePage(coverage()));
