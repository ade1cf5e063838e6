import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { exitCodeOf, judge } from "../../../src/index.ts";
import { harDir } from "../../support/outside.js";

it.each(readdirSync(harDir).filter((name) => name.endsWith("har")))(
  "finds no MCP traffic in %s",
  async (name) => {
    const report = await judge(join(harDir, name));
    expect(report.problem.cause).toMatch(
      /no MCP traffic here: the file holds [1-9]\d* HTTP exchange/,
    );
    expect(report.results).toEqual([]);
    expect(exitCodeOf(report)).toBe(3);
  },
);
