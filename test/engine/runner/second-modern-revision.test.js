// A new modern revision is a line in REVISIONS and its sentences in the index, and no more.
import { expect, test, vi } from "vitest";
import { checkDemo, complaints } from "../../support/demo.js";

const [FIRST, NEXT] = ["2026-07-28", "2099-01-01"];

vi.mock("../../../src/spec/revisions.ts", async () => {
  const { readFileSync } = await import("node:fs");
  const { transformSync } = await import("esbuild");
  const source = readFileSync(new URL("../../../src/spec/revisions.ts", import.meta.url), "utf8");
  const longer = source.replace("] as const;", '"2099-01-01"] as const;');
  const { code } = transformSync(longer, { loader: "ts" });
  return {
    ...(await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)),
  };
});

vi.mock("../../../src/spec/sentence-index.json", async (original) => {
  const { default: index } = await original();
  return { default: { ...index, "2099-01-01": index["2026-07-28"] } };
});

test.each([
  ["both", undefined, undefined, [NEXT]],
  ["both", undefined, "all", [FIRST, NEXT]],
  ["both", undefined, FIRST, [FIRST]],
  ["only the first", FIRST, undefined, [FIRST]],
])(
  "a server that speaks %s (%s), asked for %s, is checked in %j",
  async (_, speaks, revision, expected) => {
    const report = await checkDemo("http", { revision: speaks }, { revision, quick: true });
    expect(report.problem).toBeUndefined();
    expect(complaints(report).map(({ check, message }) => `${check}: ${message}`)).toEqual([]);
    const passed = report.results.filter(
      ({ check, verdict }) => check === "meta/vendor-key" && verdict === "pass",
    );
    expect(
      passed
        .map((result) => result.revision)
        .filter((one) => one >= FIRST)
        .sort(),
    ).toEqual(expected);
  },
);
