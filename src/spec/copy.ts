/** Finds the user's copy of the documents. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { WitnessError } from "../errors.ts";
import { NAME } from "../version.ts";
import { REPOSITORIES } from "./documents.ts";

export function cacheHome(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return XDG_CACHE_HOME;
  if (process.platform === "win32" && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
}

/** Where `spec fetch` puts the documents. A release that pins other commits gets another folder. */
export function cachedSpecDir(): string {
  const commits = [REPOSITORIES.mcp, REPOSITORIES.http].map(({ commit }) => commit.slice(0, 7));
  return join(cacheHome(), NAME, `spec-${commits.join("-")}`);
}

/** A clone of either source repository counts. */
export function holdsDocuments(folder: string): boolean {
  return ["docs/specification", "specs/rfc9110.xml"].some((path) => existsSync(join(folder, path)));
}

/** The folder named here or by `MCP_WITNESS_SPEC_DIR`, or else the cache if it has been filled. */
export function resolveSpecDir(named?: string): string | undefined {
  const folder = named ?? (process.env.MCP_WITNESS_SPEC_DIR || undefined);
  if (folder === undefined) return holdsDocuments(cachedSpecDir()) ? cachedSpecDir() : undefined;
  if (holdsDocuments(folder)) return folder;
  const source = named === undefined ? "MCP_WITNESS_SPEC_DIR" : "--spec-dir";
  throw new WitnessError(
    existsSync(folder)
      ? `${folder} (from ${source}) holds no copy of the specification.`
      : `${folder} (from ${source}) does not exist.`,
    `Name a folder that has docs/specification in it, or drop ${source} and run "${NAME} spec fetch".`,
  );
}
