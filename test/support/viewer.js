// Captures for the viewer, and its page in Chromium.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { fileOf, jsonLines } from "./captures.js";
import { scratch, witness } from "./command.js";

export const captureOf = ({ header, frames }) =>
  fileOf(jsonLines([header, ...frames]), "session.jsonl");

export const toolResult = (text, isError) => ({
  result: { content: [{ type: "text", text }], isError },
});

/** Has `view` write the page of a capture, and returns the page's path. */
export async function pageFileOf(capture) {
  const path = join(scratch(), "view.html");
  const { code, stderr } = await witness(["view", capture, "-o", path]);
  expect(code, stderr).toBe(0);
  return path;
}

/** `stray` collects every dialog, error and request that is not for the page itself. */
export async function openViewer(browser, place, options) {
  const url = place.startsWith("http:") ? place : pathToFileURL(place).href;
  const page = await browser.newPage({ viewport: { width: 1360, height: 800 }, ...options });
  const stray = [];
  page.on("request", (request) => request.url().startsWith(url) || stray.push(request.url()));
  for (const event of ["dialog", "pageerror", "console"])
    page.on(event, (seen) => stray.push(`${event} ${seen}`));
  await page.goto(url, { timeout: 0 });
  await page.locator("#rows").waitFor();
  const shows = (selector) =>
    expect.poll(async () => (await page.locator(selector).allInnerTexts()).join("\n"), {
      timeout: 60_000,
    });
  return { page, stray, shows };
}
