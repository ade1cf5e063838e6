/** Which of a config's servers this run is for. */
import { createHash } from "node:crypto";
import { WitnessError } from "../errors.ts";
import type { Fleet } from "../results/fleet.ts";
import type { ConfigEntry, ConfigFile } from "../config/config-file.ts";
import { isDisabled } from "../config/entry.ts";

export interface Shard {
  /** From 1. */
  index: number;
  of: number;
}

export interface Roster {
  entries: ConfigEntry[];
  shard: Fleet["shard"];
  notes: string[];
}

/** The same on every machine, which `localeCompare` is not. */
export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

export function rosterOf(config: ConfigFile, names: readonly string[] = [], shard?: Shard): Roster {
  const { path, entries } = config;
  const unknown = names.find((name) => !entries.some((entry) => entry.name === name));
  if (unknown !== undefined) {
    throw new WitnessError(`${path} has no server "${unknown}".`, `It has ${listed(entries)}.`);
  }
  const left = names.length > 0 ? [] : entries.filter(isDisabled);
  const picked = entries
    .filter((entry) => (names.length > 0 ? names.includes(entry.name) : !isDisabled(entry)))
    .sort(byName);
  if (picked.length === 0) {
    throw new WitnessError(`Every server in ${path} is disabled.`, "Name one with --server.");
  }
  const notes =
    left.length > 0 ? [`Disabled in the config, and not checked: ${listed(left)}.`] : [];
  if (!shard) return { entries: picked, shard, notes };
  if (!(Number.isInteger(shard.index) && shard.index >= 1 && shard.index <= shard.of)) {
    throw new WitnessError(
      `There is no shard ${shard.index} of ${shard.of}.`,
      "Shards count from 1. Add one to an index that counts from 0.",
    );
  }
  const everyone = JSON.stringify(picked.map(({ name }) => name));
  const roster = createHash("sha256").update(everyone).digest("hex").slice(0, 12);
  const own = picked.filter((_, place) => place % shard.of === shard.index - 1);
  return { entries: own, shard: { ...shard, roster }, notes };
}

export function listed(servers: readonly { name: string }[]): string {
  const more = servers.length > 10 ? ` and ${servers.length - 10} more` : "";
  return (
    servers
      .slice(0, 10)
      .map(({ name }) => name)
      .join(", ") + more
  );
}
