/** Keeps recordings from being written over. */
import { existsSync, lstatSync, renameSync, statSync } from "node:fs";
import { extname } from "node:path";
import { fileError } from "../errors.ts";

/**
 * Moves a file that is in the way to `name.1.ext`, or the next free number, and returns that name.
 * A client that restarts its server runs the same `record` line again, and the run before is
 * often the one that matters.
 */
export function setAside(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size === 0) return undefined;
    const extension = extname(path);
    const stem = path.slice(0, path.length - extension.length);
    let number = 1;
    while (existsSync(`${stem}.${number}${extension}`)) number++;
    renameSync(path, `${stem}.${number}${extension}`);
    return `${stem}.${number}${extension}`;
  } catch (error) {
    throw fileError("write", path, error);
  }
}

export function isSameFile(a: string, b: string): boolean {
  if (!existsSync(a) || !existsSync(b)) return false;
  const [first, second] = [statSync(a), statSync(b)];
  return first.isFile() && first.dev === second.dev && first.ino === second.ino;
}
