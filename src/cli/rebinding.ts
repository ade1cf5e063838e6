import { Option, type Command } from "commander";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EXIT, WitnessError } from "../errors.ts";
import type { RebindingStage, Visit } from "../api/rebinding.ts";
import { interruption } from "./command.ts";

interface Flags {
  browser?: string | false;
  format: "terminal" | "json";
}

const WHY = [
  "A site can point its own name at 127.0.0.1 after its page has loaded. The browser then takes your local server for that site, so CORS never applies and the page reads every answer.",
  "A page cannot choose the Origin and Host that its browser sends, so a server that checks them keeps it out.",
  "A script on this machine is no browser: it sends no Origin, or any that it likes. The check keeps out pages, not programs. Against those, require a token or use stdio.",
];

export function defineRebinding(demo: Command): void {
  demo
    .command("rebinding")
    .description("show, on loopback, how a web page reaches a local server that checks no origin")
    .option("--browser <path>", "the Chromium, Chrome or Edge to run (default: the first found)")
    .option("--no-browser", "wait for you to open the page")
    .addOption(
      new Option("--format <name>", "how to write it")
        .choices(["terminal", "json"])
        .default("terminal"),
    )
    .action(async (flags: Flags) => {
      const { stageRebinding } = await import("../api/rebinding.ts");
      const signal = interruption();
      const stage = await stageRebinding();
      try {
        console.log(stage.url);
        const visits = await visit(stage, flags, signal);
        if (flags.format === "json") console.log(JSON.stringify({ format: 1, visits }));
        else process.stdout.write(await story(visits));
      } finally {
        await stage.close();
      }
    });
}

async function visit(stage: RebindingStage, flags: Flags, signal: AbortSignal): Promise<Visit[]> {
  const { browserArguments, findBrowser, visitWith } =
    await import("../server/demo/rebinding/browser.ts");
  const browser = flags.browser ?? findBrowser();
  if (browser) {
    console.error(`Opening that page in ${browser}, headless.`);
    return visitWith(browser, stage, signal);
  }
  const { word } = await import("../script/shell/words.ts");
  const words = browserArguments(stage, join(tmpdir(), `mcp-witness-browser-${process.pid}`));
  if (browser === undefined)
    console.error("No Chromium, Chrome or Edge was found; --browser PATH names one.");
  console.error(
    `Waiting for the page. Open it with:\n  chromium ${words.map((one) => word(one)).join(" ")}`,
  );
  const visits = await Promise.race([stage.visits(), once(signal, "abort").then(() => undefined)]);
  if (visits) return visits;
  throw new WitnessError(
    "No browser opened the page.",
    "Run it again, and open the page as shown.",
    EXIT.noVerdict,
  );
}

async function story(visits: Visit[]): Promise<string> {
  const { Page } = await import("../report/terminal/page.ts");
  const { wantsColor } = await import("./destinations.ts");
  const page = new Page(wantsColor(process.stdout));
  for (const { caller, checked, origin, host, status, read } of visits) {
    const who = caller === "page" ? "A page from another site" : "A script on this machine";
    page.heading(`${who}, and a server ${checked ? "that checks" : "with no check"}`);
    page.labelled("Origin", origin ?? "(none)");
    page.labelled("Host", host ?? "(none)");
    page.labelled("Answer", read === null ? `${status}: kept out` : `${status}: it read ${read}`);
  }
  for (const paragraph of WHY) {
    page.gap();
    page.text(paragraph);
  }
  return `\n${page.toString()}`;
}
