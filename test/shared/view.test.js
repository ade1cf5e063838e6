import { join } from "node:path";
import { expect, test } from "vitest";
import { openChromium } from "../support/browser.js";
import { harDir } from "../support/outside.js";
import { openViewer, pageFileOf } from "../support/viewer.js";

test("two clicks lead to a failing call and its error text", { timeout: 120_000 }, async () => {
  const file = await pageFileOf(join(harDir, "../sessions/tool-fails-now-and-then.jsonl"));
  const { page, stray, shows } = await openViewer(await openChromium(), file);
  await page.getByRole("button", { name: '"update_deal" failed' }).click();
  await shows(".row .said").toBe(": SQLITE_BUSY\n: SQLITE_BUSY\n: SQLITE_BUSY");
  await page.locator(".row").first().click();
  await shows(".details").toMatch(
    /#15 tools\/call update_deal[^]*SQLITE_BUSY[^]*mcp-witness settle/,
  );
  expect(stray).toEqual([]);
});
