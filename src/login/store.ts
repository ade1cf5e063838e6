/** Reads and writes the file of one login. Only its owner can read it. */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, EXIT, fileError, WitnessError } from "../errors.ts";
import { MIB, readText, writeAtomically } from "../files.ts";
import { NAME } from "../version.ts";
import { at } from "../wire/json.ts";
import { objectIn } from "../wire/oauth.ts";
import { storedLoginSchema, type StoredLogin } from "./format.ts";

/** A lock that its holder has not touched for this long was left by a run that died. */
const STALE_MS = 10_000;
const WAITING = { retries: 600, factor: 1, minTimeout: 100 };

export class LoginFile {
  constructor(readonly path: string) {}

  read(): StoredLogin | undefined {
    if (!existsSync(this.path)) return undefined;
    const value = objectIn(readText(this.path, MIB));
    const parsed = storedLoginSchema.safeParse(value);
    if (parsed.success) return parsed.data;
    throw Number(at(value, "format")) > 1
      ? new WitnessError(
          `The login in ${this.path} was written by a newer ${NAME}.`,
          `Update ${NAME}, or run "${NAME} login" again to replace it.`,
        )
      : new WitnessError(
          `The login in ${this.path} is damaged.`,
          `Run "${NAME} login" again to replace it, or "${NAME} logout" to remove it.`,
        );
  }

  write(login: StoredLogin): void {
    writeAtomically(this.path, `${JSON.stringify(login, null, 2)}\n`, 0o600);
  }

  remove(): void {
    try {
      rmSync(this.path, { force: true });
    } catch (error) {
      throw fileError("write", this.path, error);
    }
  }

  /** Does some work while no other run can change the login. */
  async locked<T>(work: () => Promise<T> | T): Promise<T> {
    const { default: lockfile } = await import("proper-lockfile");
    const options = { realpath: false, stale: STALE_MS, onCompromised() {} };
    let release: () => Promise<void>;
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      // The library would also keep trying a folder that cannot be written.
      release = await lockfile.lock(this.path, options).catch((error: unknown) => {
        if (codeOf(error) !== "ELOCKED") throw error;
        return lockfile.lock(this.path, { ...options, retries: WAITING });
      });
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw fileError("write", this.path, error);
      const why = `Another run has held the login in ${this.path} for a minute.`;
      throw new WitnessError(why, "Wait for it to end, and try again.", EXIT.noVerdict);
    }
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
