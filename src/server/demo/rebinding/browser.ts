/** Opens the staged page in a headless browser of the Chromium family, with a profile of its own. */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { launch } from "../../../client/processes.ts";
import { EXIT, messageOf, WitnessError } from "../../../errors.ts";
import type { RebindingStage, Visit } from "./types.ts";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
];
const PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const PATIENCE_MS = 90_000;

export function findBrowser(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return [...NAMES.flatMap((name) => folders.map((folder) => join(folder, name))), ...PLACES].find(
    existsSync,
  );
}

export function browserArguments(
  { resolverRules, url }: RebindingStage,
  profile: string,
): string[] {
  return [
    `--user-data-dir=${profile}`,
    `--host-resolver-rules=${resolverRules}`,
    "--no-proxy-server",
    "--no-first-run",
    url,
  ];
}

export async function visitWith(
  browser: string,
  stage: RebindingStage,
  signal: AbortSignal,
): Promise<Visit[]> {
  const profile = mkdtempSync(join(tmpdir(), "mcp-witness-browser-"));
  // Chromium refuses to start as root with its sandbox on. The only page that it loads is ours.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const flags = ["--headless", "--disable-background-networking", "--disable-gpu", ...asRoot];
  const family = launch({ command: [browser, ...flags, ...browserArguments(stage, profile)] });
  const { child } = family;
  let stderr = "";
  child.stdout.resume();
  child.stderr.on("data", (bytes: Buffer) => (stderr = (stderr + bytes.toString()).slice(-300)));
  const failure = new Promise<never>((_, reject) => {
    const fail = (cause: string) => {
      const next =
        "Name another with --browser PATH, or give --no-browser and open the page yourself.";
      reject(new WitnessError(`${browser} ${cause}`, next, EXIT.noVerdict));
    };
    child.on("error", (error) => fail(`did not start: ${messageOf(error)}.`));
    child.on("close", () => fail(`left before the page had finished. ${stderr.trim()}`));
    setTimeout(fail, PATIENCE_MS, `did not finish the page in ${PATIENCE_MS / 1000} s.`).unref();
    signal.addEventListener("abort", () => fail("was interrupted."));
  });
  try {
    return await Promise.race([stage.visits(), failure]);
  } finally {
    family.kill("SIGKILL");
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
