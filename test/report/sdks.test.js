import { expect, test } from "vitest";
import { toHtml } from "../../src/report/html.tsx";
import { withSdkFaults } from "../../src/report/sdks.ts";
import { toTerminal } from "../../src/report/terminal.ts";
import { exchange, report, result } from "../support/reports.js";

const SDK = "official TypeScript SDK";

function marked({ sdk = SDK, revisions = ["2025-11-25"], member = '"result":{}' }) {
  const trial = [exchange({ answer: `{"jsonrpc":"2.0","id":1,${member}}` })];
  const results = ["streams/primed", "tools/names"].map((check) =>
    result(check, "warn", { evidence: { trial } }),
  );
  return withSdkFaults(report(results, { server: { sdk, revisions, transport: "http" } }));
}

test("the SDK's faults stand together, with the setting that mends them", () => {
  expect(toTerminal(marked({}))).toMatch(
    /tools\/names\n\nFrom the SDK \(a bare server on @modelcontextprotocol\/sdk [^]*streams\/primed\n +Give the transport an eventStore/,
  );
});

test("the revisions pick the major version", () => {
  const [{ sdk }] = marked({ revisions: ["2025-11-25", "2026-07-28"] }).results;
  expect(sdk.package).toBe("@modelcontextprotocol/server");
});

test.each([
  ["the wire shows no SDK", { sdk: null }],
  ["the answer is not the bare server's", { member: '"error":{"code":1,"message":""}' }],
])("a fault stays the author's when %s", (_, difference) => {
  expect(marked(difference).results.filter(({ sdk }) => sdk)).toEqual([]);
});

test("backticks become code in HTML", () => {
  const html = toHtml(report([result("a/b", "fail", { fix: "Compare `<Origin>`." })]));
  expect(html).toMatch(/Compare <code>&lt;Origin(>|&gt;)<\/code>/);
});
