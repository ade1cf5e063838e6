/** Runs a host in an empty home, so that it gets none of the user's settings or keys. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runClient, type RunningClient } from "../../client/client-program.ts";
import { TemporaryFolder } from "../../temporary-folder.ts";

/** All that a host gets of our environment. The last three are what Windows needs to run at all. */
const PASSED_ON = ["PATH", "SystemRoot", "PATHEXT", "ComSpec"];

export interface Furnishing {
  /** Named from the home. The host runs in its folder `work`. */
  files?: Record<string, string>;
  env?: Record<string, string>;
}

/** `stop` also removes the home. */
export function runInEmptyHome(command: string[], given: Furnishing = {}): RunningClient {
  const { path: home, remove } = new TemporaryFolder("host");
  for (const name of ["work", "tmp"]) mkdirSync(join(home, name));
  for (const [name, text] of Object.entries(given.files ?? {})) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  const env = { ...given.env };
  for (const name of PASSED_ON) if (process.env[name]) env[name] = process.env[name];
  for (const name of ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]) env[name] = home;
  for (const name of ["TMPDIR", "TEMP", "TMP"]) env[name] = join(home, "tmp");
  // A host reads its prompt from the standard input until that ends.
  const running = runClient({ command, env, onlyEnv: true, cwd: join(home, "work") }, "");
  return { ...running, stop: () => running.stop().finally(remove) };
}
