/** An empty home for a host, so that it gets none of the user's settings or keys. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { StdioTarget } from "../client/target.ts";
import { NAME } from "../version.ts";

/** All that a host gets of our environment. The last three are what Windows needs to run at all. */
const PASSED_ON = ["PATH", "SystemRoot", "PATHEXT", "ComSpec"];

export class EmptyHome {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), `${NAME}-host-`)));

  constructor() {
    process.on("exit", this.remove);
    for (const name of ["work", "tmp"]) mkdirSync(join(this.folder, name));
  }

  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), text);
    }
  }

  /** The command, as it is started in this home. */
  target(command: string[], own: Record<string, string> = {}): StdioTarget {
    const { folder } = this;
    const env = { ...own };
    for (const name of PASSED_ON) if (process.env[name]) env[name] = process.env[name];
    for (const name of ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]) env[name] = folder;
    for (const name of ["TMPDIR", "TEMP", "TMP"]) env[name] = join(folder, "tmp");
    return { command, env, onlyEnv: true, cwd: join(folder, "work") };
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
