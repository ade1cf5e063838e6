// The copies of the hosts that we install for measuring, and the namespaces that they run in.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inNamespaces } from "../namespaces.js";

const { dependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** Install scripts are not run, so opencode's program is taken from the package that holds it. */
export const HOSTS = {
  codex: { package: "@openai/codex", command: "codex", file: "@openai/codex/bin/codex.js" },
  "gemini-cli": {
    package: "@google/gemini-cli",
    command: "gemini",
    file: "@google/gemini-cli/bundle/gemini.js",
  },
  opencode: {
    package: "opencode-ai",
    command: "opencode",
    file: `opencode-linux-${process.arch}/bin/opencode`,
  },
};

function installedVersion(folder, name) {
  const manifest = join(folder, "node_modules", name, "package.json");
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version;
}

export function install(folder, ids) {
  mkdirSync(join(folder, "bin"), { recursive: true });
  if (!existsSync(join(folder, "package.json"))) writeFileSync(join(folder, "package.json"), "{}");
  const wanted = ids
    .map((id) => HOSTS[id].package)
    .filter((name) => installedVersion(folder, name) !== dependencies[name])
    .map((name) => `${name}@${dependencies[name]}`);
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"];
  if (wanted.length > 0)
    execFileSync("npm", ["install", ...flags, ...wanted], { cwd: folder, stdio: ["ignore", 2, 2] });
  for (const { command, file } of ids.map((id) => HOSTS[id])) {
    rmSync(join(folder, "bin", command), { force: true });
    symlinkSync(join(folder, "node_modules", file), join(folder, "bin", command));
  }
}

/** Runs Node with only loopback, an empty home, and the hosts of this folder first on the PATH. */
export function runIsolated(folder, args, options) {
  const home = join(folder, "home", String(process.pid));
  mkdirSync(home, { recursive: true });
  const PATH = [
    join(folder, "bin"),
    dirname(process.execPath),
    "/usr/sbin:/usr/bin:/sbin:/bin",
  ].join(":");
  const [program, ...words] = inNamespaces([process.execPath, ...args]);
  try {
    return spawnSync(program, words, {
      env: { PATH, HOME: home },
      cwd: home,
      encoding: "utf8",
      maxBuffer: Infinity,
      ...options,
    });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
