// The example servers of the MCP Apps extension, as published.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { check } from "../../src/index.ts";

const PACKAGES = fileURLToPath(new URL("../../.interop/apps/node_modules", import.meta.url));

test.for([
  ["basic-vanillajs", "get-time"],
  ["basic-react", "get-time"],
  ["budget-allocator", "get-budget-data"],
  ["map", "show-map"],
  ["system-monitor", "get-system-info", "warn apps/capability-checked"],
  ["transcript", "transcribe"],
])("server-%s", async ([name, tool, ...expected]) => {
  const folder = join(PACKAGES, `@modelcontextprotocol/server-${name}`);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const command = [process.execPath, join(folder, Object.values(bin)[0]), "--stdio"];
  const options = { quick: true, revision: "2025-11-25", allowTools: [tool] };
  const { results } = await check({ command }, options);
  const named = (some) => some.map(({ verdict, check }) => `${verdict} ${check}`);
  const ofApps = results.filter(({ check }) => check.startsWith("apps/"));

  expect(named(results.filter(({ verdict }) => verdict === "fail"))).toEqual([]);
  expect(named(ofApps.filter(({ verdict }) => !/pass|skip/.test(verdict)))).toEqual(expected);
  expect(named(ofApps)).toEqual(
    expect.arrayContaining(["pass apps/resource-content", "pass apps/text-fallback"]),
  );
});
