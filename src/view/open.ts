import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { openInBrowser } from "../client/oauth/browser.ts";

/** Writes a page where only this user can read it, opens it, and returns its path. */
export async function openPage(html: string): Promise<string> {
  const path = join(mkdtempSync(join(tmpdir(), "mcp-witness-")), "view.html");
  writeFileSync(path, html, { mode: 0o600 });
  await openInBrowser(pathToFileURL(path).href);
  return path;
}
