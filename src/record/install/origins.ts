/** Which local origin stands for which server. A URL in a config shows no sign of the recorder. */
import { existsSync, rmSync } from "node:fs";
import { WitnessError } from "../../errors.ts";
import { readText, writeAtomically } from "../../files.ts";
import { at, objectAt, parseJson, stringAt } from "../../wire/json.ts";

const KIND = "mcp-witness-recorder-origins";
const FORMAT = 1;

/** The server's origin, by the recorder's. */
export type Origins = ReadonlyMap<string, string>;

const pathFor = (config: string) => `${config}.record-origins`;

export function readOrigins(config: string): Origins {
  const path = pathFor(config);
  if (!existsSync(path)) return new Map();
  const parsed = parseJson(readText(path));
  const origins =
    parsed.ok && at(parsed.value, "format") === FORMAT && objectAt(parsed.value, "origins");
  if (!origins) {
    throw new WitnessError(
      `${path} is damaged, or was written by a later version.`,
      `Update mcp-witness, or take the URLs from ${config}.before-record and delete the file.`,
    );
  }
  return new Map(Object.entries(origins).map(([local, real]) => [local, String(stringAt(real))]));
}

/** Removes the file once there is nothing to keep. */
export function writeOrigins(config: string, origins: Origins): void {
  if (origins.size === 0) return rmSync(pathFor(config), { force: true });
  const text = JSON.stringify({ kind: KIND, format: FORMAT, origins: Object.fromEntries(origins) });
  writeAtomically(pathFor(config), `${text}\n`, 0o600);
}
