/** The files with which a client's vendor can see the failure, with nothing but Node. */
import type { Redactor } from "../../capture/redact.ts";
import { word } from "../../script/shell/words.ts";
import type { RunSettings } from "./client-run.ts";
import { serverSource } from "./playback.ts";
import type { TrialOutcome } from "./trial.ts";

type Settings = Pick<RunSettings, "hangMs" | "startMs" | "failPattern" | "passPattern">;

export function clientFiles(
  { smallest, control }: TrialOutcome,
  settings: Settings,
  forServer: string | undefined,
  redactor: Redactor,
): Map<string, string> {
  const stdio = smallest.script.transport === "stdio";
  return new Map([
    ["server.mjs", serverSource(smallest.script, control?.script)],
    ["try-client.mjs", tryClientSource(stdio, settings)],
    ["client-output.txt", `${redactor.text(smallest.output)}\n`],
    ["repro.sh", reproFor(forServer)],
  ]);
}

/** Takes a client's command as well as a server's address. `forServer` is the usual script, if any. */
function reproFor(forServer: string | undefined): string {
  const tryClient = `case "\${1-}" in *${word("{url}")}* | *${word("{command}")}*) exec node "$(dirname "$0")/try-client.mjs" "$@" ;; esac`;
  const comment =
    "# Given a client's command with {url} or {command} in it, this tries that client.";
  const rest =
    forServer?.replace(/^#!.*\n/, "") ??
    `echo ${word("Usage: sh repro.sh 'CLIENT COMMAND {url}'")} >&2\nexit 2\n`;
  return `#!/bin/sh\n${comment}\n${tryClient}\n${rest}`;
}

function tryClientSource(stdio: boolean, { hangMs, failPattern, passPattern }: Settings): string {
  const blank = stdio ? "{command}" : "{url}";
  const pattern = (given?: RegExp) =>
    given
      ? `new RegExp(${JSON.stringify(given.source)}, ${JSON.stringify(given.flags.replace(/[gy]/g, ""))})`
      : "undefined";
  const serve = stdio
    ? `  const folder = mkdtempSync(join(tmpdir(), "server-"));
  const launcher = join(folder, "server");
  const words = [process.execPath, SERVER, ...flags].map((word) => \`'\${word.replaceAll("'", "'\\\\''")}'\`);
  writeFileSync(launcher, \`#!/bin/sh\\nexec \${words.join(" ")}\\n\`, { mode: 0o700 });
  return { address: launcher, stop: () => rmSync(folder, { recursive: true }) };`
    : `  const server = spawn(process.execPath, [SERVER, ...flags]);
  const [url] = await once(server.stdout, "data");
  return { address: \`\${url}\`.trim(), stop: () => server.kill() };`;
  const imports = stdio
    ? `import { mkdtempSync, rmSync, writeFileSync } from "node:fs";\nimport { tmpdir } from "node:os";\nimport { join } from "node:path";`
    : `import { once } from "node:events";`;
  return `// Runs a client against server.mjs: first the control, then the answer that it fails on.
// Usage: node try-client.mjs 'CLIENT COMMAND ${blank}'
// It exits 1 while the failure is there, and 0 once it is gone.
import { spawn } from "node:child_process";
${imports}
import { fileURLToPath } from "node:url";

const SERVER = fileURLToPath(new URL("server.mjs", import.meta.url));
const LIMIT_MS = ${3 * hangMs};
const FAILED = ${pattern(failPattern)};
const PASSED = ${pattern(passPattern)};
const command = process.argv[2];
if (!command?.includes("${blank}")) {
  console.error("Usage: node try-client.mjs 'CLIENT COMMAND ${blank}'");
  process.exit(2);
}

async function serve(flags) {
${serve}
}

async function works(...flags) {
  const server = await serve(flags);
  const client = spawn(command.replaceAll("${blank}", server.address), { shell: true, detached: true });
  let output = "";
  const worked = await new Promise((resolve) => {
    setTimeout(resolve, LIMIT_MS, false).unref();
    client.on("close", (code) => resolve(code === 0 && !PASSED));
    for (const stream of [client.stdout, client.stderr]) {
      stream.on("data", (bytes) => {
        process.stderr.write(bytes);
        output += bytes;
        if (FAILED?.test(output)) resolve(false);
        if (PASSED?.test(output)) resolve(true);
      });
    }
  });
  try {
    process.kill(-client.pid, "SIGKILL");
  } catch {
    // It has exited.
  }
  server.stop();
  return worked;
}

console.log(\`The control: the client \${(await works("--control")) ? "works" : "fails"}.\`);
const mended = await works();
console.log(\`The answer in dispute: the client \${mended ? "works" : "fails"}.\`);
process.exit(mended ? 0 : 1);
`;
}
