import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { toHtml } from "../../src/report/html.tsx";
import { matrixOf, renderMatrix } from "../../src/report/matrix.ts";
import { withRepros } from "../../src/report/repro.ts";
import { scratch } from "../support/command.js";
import {
  fleetReport,
  HOSTILE,
  oneOfEach,
  report,
  reportHolding,
  result,
  stored,
} from "../support/reports.js";

let browser;
beforeAll(async () => {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"];
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
});
afterAll(() => browser?.close());

/** `stray` collects every request, dialog and error after the file itself. */
async function open(html, options) {
  const url = pathToFileURL(stored(scratch(), "report.html", html)).href;
  const context = await browser.newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const stray = [];
  page.on("request", (request) => request.url() !== url && stray.push(request.url()));
  for (const event of ["dialog", "pageerror", "console"])
    page.on(event, (seen) => stray.push(`${event} ${seen}`));
  await page.goto(url);
  const shown = () =>
    page
      .locator(".result:visible")
      .evaluateAll((all) => all.map(({ dataset }) => dataset.standing));
  return { page, stray, shown };
}

const ordinary = withRepros(report(oneOfEach()));
const hostile = withRepros(reportHolding(HOSTILE));
const withoutPolicy = (html) => html.replace(/<meta http-equiv[^>]*>/, "");

test.each([
  ["a report", () => toHtml(hostile)],
  ["a report without its policy", () => withoutPolicy(toHtml(hostile))],
  [
    "a matrix",
    async () =>
      withoutPolicy(
        await renderMatrix(matrixOf([hostile, { ...hostile, fleet: undefined }]), "html"),
      ),
  ],
])("hostile text stays text in %s", async (_, html) => {
  const { page, stray } = await open(await html());
  expect(await page.locator("body").innerText()).toContain("<select><script>document.title");
  expect(await page.title()).not.toBe("ran");
  expect(await page.locator("script").count()).toBe(1);
  expect(await page.locator("img, select:not([name]), a:not([href^='#'])").count()).toBe(0);
  expect(stray).toEqual([]);
});

test("the filters work, by keyboard alone", async () => {
  const { page, shown, stray } = await open(toHtml(ordinary));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  expect(await shown()).toEqual(["fail", "warn", "advisory", "inconclusive"]);
  await press("Tab", "Tab", "Tab", "Space", ...Array(5).fill("Tab"), "Space");
  expect(await shown()).toEqual(["warn", "advisory", "inconclusive", "pass"]);
  await press("Tab");
  await page.keyboard.type("TOOLS/names");
  expect(await shown()).toEqual(["warn"]);
  expect(await page.getByRole("status").innerText()).toBe("1 of 6 shown");
  await press("Tab", "Tab", "Tab", "Enter");
  expect(await page.getByText("Fix of tools/names.").isVisible()).toBe(true);
  expect(stray).toEqual([]);
});

test("a failure shows its control beside it, its marks, and a repro that copies", async () => {
  const { page } = await open(toHtml(ordinary), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const [control, trial] = await Promise.all(
    (await page.locator(".side").all()).map((side) => side.boundingBox()),
  );
  expect([trial.y, trial.x > control.x]).toEqual([control.y, true]);
  expect(await page.locator("pre mark").allInnerTexts()).toEqual(["mcp-session-id: 019a", "404"]);
  expect(await page.locator(".sequence .deciding").last().innerText()).toBe("404");
  expect(await page.locator(".result .when").first().innerText()).toBe(
    "failed 3 of 3 attempts\nlive check · 2026-03-04",
  );
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByText("Copied").waitFor();
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
    `${ordinary.results.at(-1).evidence.repro}\n`,
  );
});

test("the fleet's grid leads to the result, and a filter picks a server", async () => {
  const { page, shown } = await open(
    toHtml(fleetReport({ a: oneOfEach(), b: [result("x/y", "warn")] })),
  );
  await page.getByLabel("Filter by server").selectOption("a");
  expect(await shown()).toHaveLength(4);
  await page.locator("tr", { hasText: /^▲ b/ }).getByRole("link").click();
  await page.getByText("Fix of x/y.").waitFor();
});

test("it follows the system's theme until told otherwise", async () => {
  const { page } = await open(toHtml(ordinary), { colorScheme: "dark" });
  const scheme = () => page.evaluate("getComputedStyle(document.documentElement).colorScheme");
  expect(await scheme()).toBe("dark");
  await page.getByRole("button", { name: "Light or dark" }).click();
  expect(await scheme()).toBe("light");
});

test("it fits a phone, and reads in full without scripts", async () => {
  const narrow = await open(toHtml(hostile), { viewport: { width: 360, height: 700 } });
  await narrow.page.getByRole("button", { name: "Open or close all" }).click();
  expect(await narrow.page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  const plain = await open(toHtml(ordinary), { javaScriptEnabled: false });
  expect(await plain.page.locator(".result:visible").count()).toBe(6);
  expect(await plain.page.locator("button:visible").count()).toBe(0);
});
