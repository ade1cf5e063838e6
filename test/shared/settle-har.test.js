import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exitCodeOf, settle } from "../../src/index.ts";
import { harDir } from "../support/outside.js";

const files = readdirSync(harDir, { recursive: true }).filter((name) => /\.z?har$/.test(name));

test.for(files)("settle finds no MCP traffic in %s", async (name) => {
  const report = await settle(join(harDir, name));
  expect(report.problem.cause).toContain("no MCP traffic here");
  expect(exitCodeOf(report)).toBe(3);
});
