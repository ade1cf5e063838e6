/** Finds a program as the system would. */
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

const ENDINGS = process.platform === "win32" ? [".exe", ".cmd", ".bat", ""] : [""];

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findOnPath(program: string, path = process.env.PATH ?? ""): string | undefined {
  return path
    .split(delimiter)
    .filter(Boolean)
    .flatMap((folder) => ENDINGS.map((ending) => resolve(folder, program + ending)))
    .find(isProgram);
}
