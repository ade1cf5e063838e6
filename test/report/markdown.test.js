import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { toMarkdown } from "../../src/report/markdown.ts";
import { inline, table } from "../../src/report/markdown/text.ts";
import { matrixOf, renderMatrix } from "../../src/report/matrix.ts";
import { printable } from "../../src/printable.ts";
import { withRepros } from "../../src/report/repro.ts";
import {
  caseFailure,
  fleetReport,
  HOSTILE,
  oneOfEach,
  report,
  reportHolding,
} from "../support/reports.js";

const markdown = new MarkdownIt({ html: true, linkify: true });
const tagsIn = (text) => markdown.render(text).match(/<\/?(?!code)\b\w+/g);

test("hostile text adds no element to a report or a matrix", async () => {
  const [hostile, plain] = [HOSTILE, "plain"].map((text) => withRepros(reportHolding(text)));
  expect(tagsIn(toMarkdown(hostile))).toEqual(tagsIn(toMarkdown(plain)));
  const matrix = (holding) =>
    renderMatrix(matrixOf([holding, { ...holding, fleet: undefined }]), "markdown");
  expect(tagsIn(await matrix(hostile))).toEqual(tagsIn(await matrix(plain)));
});

test("any text reads back as it was, in a paragraph and in a cell", () => {
  const pieces = fc.constantFrom(
    ..."<>&`\\*_[]()|~$#+-=!:.1 a\n",
    "@a",
    "http://a.b",
    "1. ",
    "&lt;",
  );
  fc.assert(
    fc.property(fc.string({ unit: pieces, minLength: 1 }), (text) => {
      for (const source of [inline(text), table([["x"], [inline(text)]])]) {
        const tokens = markdown.parse(source, {});
        const children = tokens.findLast(({ type }) => type === "inline")?.children ?? [];
        expect(children.filter(({ type }) => type !== "text" && type !== "code_inline")).toEqual(
          [],
        );
        expect(children.map(({ content }) => content).join("")).toBe(printable(text).trim());
      }
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test("the verdict comes first, and a failure has its evidence", () => {
  const text = toMarkdown(withRepros(report(oneOfEach())));
  expect(text).toMatch(/^## ✖ orders 1\.0\.0: 1 MUST is broken/);
  for (const part of ["failed 3 of 3", "live check · 2026-03-04", "```sh\nURL=", "add --burst N"]) {
    expect(text).toContain(part);
  }
});

test("a large fleet fits a pull request's comment, and says what is left out", () => {
  const servers = Array.from({ length: 1000 }, (_, n) => [
    `server-${n}`,
    [...oneOfEach(), caseFailure()],
  ]);
  const text = toMarkdown(withRepros(fleetReport(Object.fromEntries(servers))));
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/\d+ more are in the HTML and JSON reports/);
});
