import { expect, onTestFinished, test } from "vitest";
import { stageRebinding } from "../../src/api/rebinding.ts";
import { openChromium } from "../support/browser.js";
import { witness } from "../support/command.js";

test("a page from another origin reads from the server with no check, and not from the other", async () => {
  const stage = await stageRebinding();
  onTestFinished(() => stage.close());
  const page = await (await openChromium(stage.resolverRules)).newPage();
  await page.goto(stage.url, { waitUntil: "commit" });
  const { origin, host } = new URL(stage.url);
  const foreign = expect.stringContaining("other-site.example");
  const order = expect.stringContaining("Desk lamp");
  expect(await stage.visits()).toMatchObject([
    { caller: "page", checked: false, origin, host, status: 200, read: order },
    { caller: "page", checked: true, origin: foreign, host: foreign, status: 403, read: null },
    { caller: "script", checked: true, origin: null, status: 200, read: order },
  ]);
  expect(await page.textContent("pre")).toMatch(/^403 /);
});

test("the command finds the browser, and explains what it saw", async () => {
  const { code, stdout } = await witness(["demo", "rebinding"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^http:\/\/other-site\.example:\d+\/\n[^]*200: it read[^]*403: kept out[^]*200: it read[^]*not programs/,
  );
});

test("a browser that does not start gets no verdict", async () => {
  const { code, stderr } = await witness(["demo", "rebinding", "--browser", "/no/such/browser"]);
  expect([code, stderr]).toEqual([3, expect.stringContaining("--no-browser")]);
});
