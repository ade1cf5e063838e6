/** Finds a folder's project in Claude Code's `.claude.json`, which keeps them by path. */
import { objectAt } from "../wire/json.ts";

/** On Windows the keys come with either slash, and with the drive's letter in either case. */
function comparable(path: string): string {
  const slashed = path.replaceAll("\\", "/").replace(/\/*$/, "/");
  return /^([a-z]:|\/\/)/i.test(slashed) ? slashed.toLowerCase() : slashed;
}

/**
 * The keys of the projects that hold the folder, the nearest first. Claude Code adds a project for
 * each folder that it has run in, so the nearest is often an empty one.
 */
export function claudeProjectsAround(config: unknown, folder: string): string[] {
  const here = comparable(folder);
  return Object.keys(objectAt(config, "projects") ?? {})
    .filter((key) => here.startsWith(comparable(key)))
    .sort((a, b) => b.length - a.length);
}

/** The key of the nearest such project that has servers. */
export function claudeProjectIn(config: unknown, folder: string): string | undefined {
  return claudeProjectsAround(config, folder).find(
    (key) => Object.keys(objectAt(config, "projects", key, "mcpServers") ?? {}).length > 0,
  );
}
