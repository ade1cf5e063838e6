import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../../src/checks/index.ts";
import { coverage, listChecks } from "../../src/api/reference.ts";
import { clausesOf } from "../../src/engine/coverage.ts";
import { checksPage, coveragePage } from "../../src/report/reference/pages.ts";
import { cite } from "../../src/spec/cite.ts";
import { clauseById, CLAUSES } from "../../src/checks/index.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { placeOf } from "../../src/spec/sentence-index.ts";
import { root } from "../support/command.js";

const idsOf = (items) => items.map(({ id }) => id);

test("clause ids are distinct and well-formed", () => {
  expect(idsOf(CLAUSES.filter((clause) => clauseById(clause.id) !== clause))).toEqual([]);
  expect(idsOf(CLAUSES).filter((id) => !/^[a-z0-9-]+\.[a-z0-9-]+$/.test(id))).toEqual([]);
});

test("every hash of a clause names a sentence, and every clause holds in some revision", () => {
  const known = (hash) => REVISIONS.some((revision) => placeOf(hash, revision));
  expect(idsOf(CLAUSES.filter(({ sentences }) => !sentences.every(known)))).toEqual([]);
  expect(idsOf(CLAUSES.filter(({ sources }) => Object.keys(sources).length === 0))).toEqual([]);
});

test("every check rests on clauses of the registry, and applies to some revision", () => {
  const strangers = CHECKS.filter((check) =>
    clausesOf(check).some((clause) => clauseById(clause.id) !== clause),
  );
  expect(idsOf(strangers)).toEqual([]);
  expect(idsOf(listChecks()).sort()).toEqual(idsOf(CHECKS).sort());
});

test("a check is explained only by checks that exist", () => {
  const ids = new Set(idsOf(CHECKS));
  const missing = CHECKS.flatMap(({ id, explainedBy = [] }) =>
    explainedBy.filter((other) => !ids.has(other)).map((other) => `${id} by ${other}`),
  );
  expect(missing).toEqual([]);
});

test.each(REVISIONS)(
  "in %s every MUST and SHOULD has a check, or a reason why it has none",
  (revision) => {
    const { clauses } = coverage({ revision });
    expect(idsOf(clauses.filter(({ status }) => status === "open"))).toEqual([]);
  },
);

test("no clause that has a check is said to be unseen", () => {
  expect(
    idsOf(coverage().clauses.filter(({ checks, unseen }) => unseen && checks.length > 0)),
  ).toEqual([]);
});

test.each([
  [
    "rfc.header-name-case",
    "2025-06-18",
    "RFC 9110 §5.1, June 2022",
    "https://www.rfc-editor.org/rfc/rfc9110#section-5.1",
  ],
  [
    "http.origin-forbidden",
    "2026-07-28",
    "MCP 2026-07-28, basic/transports/streamable-http",
    "https://modelcontextprotocol.io/specification/2026-07-28/basic/transports/streamable-http#security-%26-endpoint",
  ],
  [
    "http.origin-forbidden",
    "2025-11-25",
    "MCP 2025-11-25, basic/transports",
    "https://modelcontextprotocol.io/specification/2025-11-25/basic/transports#security-warning",
  ],
  [
    "meta.key-format",
    "2025-06-18",
    "MCP 2025-06-18, basic",
    "https://modelcontextprotocol.io/specification/2025-06-18/basic#_meta",
  ],
])("%s in %s is cited as %s", (id, revision, document, url) => {
  expect(cite(clauseById(id), revision)).toMatchObject({ level: "MUST", document, url });
});

test("a clause's level and existence follow the revision", () => {
  const levels = (id) => REVISIONS.map((revision) => cite(clauseById(id), revision)?.level);
  expect(levels("lifecycle.version-respected")).toEqual([
    "SHOULD",
    "SHOULD",
    "MUST",
    "MUST",
    undefined,
  ]);
  expect(levels("jsonrpc.batches-received")).toEqual([
    undefined,
    "MUST",
    undefined,
    undefined,
    undefined,
  ]);
});

test("the generated pages are current; if not, run npm run docs", () => {
  const page = (name) => readFileSync(join(root, "docs", name), "utf8").replaceAll("\r\n", "\n");
  expect(page("checks.md") === checksPage(listChecks())).toBe(true);
  expect(page("coverage.md") === coveragePage(coverage())).toBe(true);
});
