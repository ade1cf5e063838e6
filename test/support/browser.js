import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";

/** Debian's Chromium, which resolves no name unless the rules say otherwise. */
export async function openChromium(resolverRules = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1") {
  const browser = await chromium.launch({
    executablePath: process.env.MCP_WITNESS_CHROMIUM ?? "/usr/bin/chromium",
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      `--host-resolver-rules=${resolverRules}`,
    ],
  });
  onTestFinished(() => browser.close());
  return browser;
}
