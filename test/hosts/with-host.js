import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../support/command.js";

/** The scripted host as the only command on the PATH, and an empty folder for temporary files. */
export function withHost(behaviour) {
  const folder = scratch();
  const [log, TMPDIR] = [join(folder, "log.json"), join(folder, "tmp")];
  mkdirSync(TMPDIR);
  const words = [process.execPath, join(import.meta.dirname, "scripted-host.js"), behaviour, log];
  const line = `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(" ")} "$@"\n`;
  writeFileSync(join(folder, "opencode"), line, { mode: 0o755 });
  return {
    folder,
    env: { PATH: folder, TMPDIR, OPENAI_API_KEY: "the-user's-key" },
    logged: () => JSON.parse(readFileSync(log, "utf8")),
    leftovers: () => readdirSync(TMPDIR),
  };
}
