import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const bin = join(root, "bin/mcp-witness.js");

/** Starts a program. `done` resolves with its exit and all that it wrote. */
export function start(command, args, { env, input, ...options } = {}) {
  const child = spawn(command, args, {
    ...options,
    env: { ...process.env, NO_COLOR: "1", ...env },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdin.on("error", () => {});
  if (input !== undefined) child.stdin.end(input);
  const done = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  return { child, output, done };
}

export const run = (command, args, options) => start(command, args, { input: "", ...options }).done;

/** Runs `mcp-witness` to its end. */
export const witness = (args, options) => run(process.execPath, [bin, ...args], options);

/** Starts a program that prints its URL first. It is stopped when the test ends. */
export async function listening(command, args, options) {
  const started = start(command, args, options);
  const stop = (signal = "SIGTERM") => (started.child.kill(signal), started.done);
  onTestFinished(() => stop());
  const [url] = await Promise.race([
    once(createInterface(started.child.stdout), "line"),
    started.done.then(({ stderr }) => [new Error(`It exited before listening: ${stderr}`)]),
  ]);
  if (url instanceof Error) throw url;
  return { ...started, url, stop };
}

export const witnessListening = (args, options) =>
  listening(process.execPath, [bin, ...args], options);

/** An empty folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
