/** Hands an authorization URL to a browser. No shell ever sees it. */
import { once } from "node:events";
import type { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { codeOf, messageOf, WitnessError } from "../../errors.ts";
import { wordsOf } from "../../words.ts";

/**
 * Takes the user to a URL. `signal` aborts once the login no longer needs it. It may resolve with
 * the address at which the browser ended, for a browser that cannot reach this machine.
 */
export type Browser = (url: string, signal: AbortSignal) => Promise<unknown>;

/** On a machine without a browser nothing happens, and the user opens the address that we print. */
export async function openInBrowser(url: string): Promise<void> {
  const { default: open } = await import("open");
  await open(url).then(
    (child) => child.on("error", () => {}),
    () => {},
  );
}

/** Opens the user's own browser, and never resolves, since we cannot tell when they are done. */
export const systemBrowser: Browser = async (url) => {
  await openInBrowser(url);
  return new Promise(() => {});
};

/** A command line in which `{url}` stands for the address. Without one, the address comes last. */
export function browserCommand(line: string): Browser {
  const [program, ...rest] = wordsOf(line);
  const embedded = rest.some(
    (word) => word.includes("{url}") && !/^(-[\w-]+=)?\{url\}$/.test(word),
  );
  if (!program || embedded || rest.some((word) => /^([|;&]+$|\d?[<>])/.test(word))) {
    throw new WitnessError(
      "--browser takes a program and its arguments, with {url} as an argument of its own. No shell runs it.",
      "Write it as --browser 'firefox {url}'. Put pipes and redirections in a script.",
    );
  }
  const words = line.includes("{url}") ? rest : [...rest, "{url}"];
  return async (url) => {
    const args = words.map((word) => word.replace("{url}", () => url));
    // It may be the user's everyday browser, so we neither wait for it nor end it.
    // It is slow to load, and most runs open no browser.
    const start = createRequire(import.meta.url)("cross-spawn") as typeof spawn;
    const child = start(program, args, { stdio: "ignore", detached: true });
    child.unref();
    const [code, signal] = (await once(child, "exit").catch((error: unknown) => {
      const why = codeOf(error) === "ENOENT" ? "there is no such program" : messageOf(error);
      throw new WitnessError(`Cannot start ${program}: ${why}.`, "Check the --browser command.");
    })) as [number | null, string | null];
    if (code !== 0) throw new Error(`${program} ended with ${signal ?? `code ${code}`}`);
  };
}
