import { expect, test } from "vitest";
import { cite } from "../../src/spec/cite.ts";
import { defineClauses } from "../../src/spec/define.ts";
import { kramdownStatements, rfcTextStatements } from "../../src/spec/text/ietf.ts";

const lines = (statements) => statements.map(({ anchor, text }) => `${anchor} ${text}`);

test("an RFC's sentence stays whole across a page break, a hyphen and a list", () => {
  const text = [
    "   1.  Kettles ........ 2",
    "1.  Kettles",
    "",
    "   A kettle MUST be self-",
    "   cleaning and",
    "",
    "Tea & Cake        Standards Track        [Page 2]",
    "\f",
    "RFC 0000          Kettles                May 2000",
    "",
    "   quiet.  It MUST have:",
    "",
    "   o  A lid.",
    "",
    "Appendix A.  Cups",
    "",
    "   Cups MAY be blue.",
  ].join("\r\n");
  expect(lines(rfcTextStatements(text))).toEqual([
    "section-1 A kettle MUST be self-cleaning and quiet.",
    "section-1 It MUST have: A lid.",
    "appendix-A Cups MAY be blue.",
  ]);
});

test("a draft's sections are numbered, and its references resolved", () => {
  const source = [
    "--- middle",
    "# One",
    "~~~\n# no heading\n~~~",
    "## Inner {#inner}",
    "See {{cups}} and {{!RFC1}}.",
    "# Two",
    "As in {{inner}}.",
    "--- back",
    "# Cups {#cups}",
    "Blue.",
  ].join("\n\n");
  expect(lines(kramdownStatements(source))).toEqual([
    "section-1.1 See Appendix A and [RFC1].",
    "section-2 As in Section 1.1.",
    "appendix-A Blue.",
  ]);
});

test.each([
  ["gko4fb", "RFC 9728 §3.3, April 2025", "https://www.rfc-editor.org/rfc/rfc9728#section-3.3"],
  [
    "1l57jv",
    "draft-ietf-oauth-v2-1-13 §5.1.1, May 2025",
    "https://datatracker.ietf.org/doc/html/draft-ietf-oauth-v2-1-13#section-5.1.1",
  ],
])("the sentence %s is cited as %s", (at, document, url) => {
  const { clause } = defineClauses("test", { clause: { binds: "server", at, summary: "Any." } });
  expect(cite(clause, "2025-11-25")).toMatchObject({ level: "MUST", document, url });
});
