/** Keeps recordings from being written over. */
import {
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, extname } from "node:path";
import { codeOf, fileError } from "../errors.ts";

/** A lock is held for a moment, so one this old was left by a recorder that was killed. */
const STALE_LOCK_MS = 10_000;

/**
 * Sets the file aside and calls `create`, while no other recorder does the same. Hosts often start
 * several copies of a server at once. Returns the new name of the file that was there.
 */
export function replacing(path: string, create: () => void): string | undefined {
  // What /dev/stdout leads to is the shell's file, and not ours to move.
  const followed =
    existsSync(path) && lstatSync(path).isSymbolicLink() && !/^\/(dev|proc)\//.test(path);
  const file = followed ? realpathSync(path) : path;
  const lock = `${file}.lock`;
  const locked = takeLock(lock);
  try {
    const moved = setAside(file);
    create();
    return moved;
  } finally {
    if (locked) rmSync(lock, { recursive: true, force: true });
  }
}

/** False where no lock can be made, as in /dev. Opening the file then reports any real problem. */
function takeLock(lock: string): boolean {
  if (/^\/(dev|proc)\/(?!shm\/)/.test(lock)) return false;
  for (;;) {
    try {
      mkdirSync(dirname(lock), { recursive: true });
      mkdirSync(lock);
      return true;
    } catch (error) {
      if (codeOf(error) !== "EEXIST" || !statSync(dirname(lock)).isDirectory()) return false;
    }
    const held = statSync(lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK_MS) {
      try {
        rmdirSync(lock);
      } catch (error) {
        if (codeOf(error) !== "ENOENT") return false;
      }
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
}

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
