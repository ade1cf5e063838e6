/** A private folder that is removed on request, or at the latest when our process exits. */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NAME } from "./version.ts";

export class TemporaryFolder {
  readonly path: string;

  constructor(purpose: string) {
    this.path = realpathSync(mkdtempSync(join(tmpdir(), `${NAME}-${purpose}-`)));
    process.on("exit", this.remove);
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.path, { recursive: true, force: true, maxRetries: 5 });
  };
}
