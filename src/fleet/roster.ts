/** Which of a config's servers this run is for. */
import { inOrder } from "../order.ts";
import { createHash } from "node:crypto";
import { EXIT, WitnessError } from "../errors.ts";
import type { Fleet } from "../results/fleet.ts";
import type { ConfigEntry, ConfigFile } from "../config/config-file.ts";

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

export function byName(a: { name: string }, b: { name: string }): number {
  return inOrder(a.name, b.name);
}

export function rosterOf(config: ConfigFile, names: readonly string[] = [], shard?: Shard): Roster {
  const { path, entries } = config;
  const unknown = names.find((name) => !entries.some((entry) => entry.name === name));
  if (unknown !== undefined) {
    throw new WitnessError(`${path} has no server "${unknown}".`, `It has ${listed(entries)}.`);
  }
  const named = names.length > 0;
  const asked = entries.filter((entry) => (named ? names.includes(entry.name) : !entry.off));
  if (asked.length === 0) {
    throw new WitnessError(`Every server in ${path} is disabled.`, "Name one with --server.");
  }
  const reasonToSkip = ({ name, unsupported, download }: ConfigEntry) =>
    unsupported ??
    (download && !named
      ? `is a package that would be downloaded and run. To allow that, add --server ${name}`
      : undefined);
  const picked = asked.filter((entry) => !reasonToSkip(entry)).sort(byName);
  const skipped = asked
    .filter(reasonToSkip)
    .map((entry) => `Skipped: ${entry.name} ${reasonToSkip(entry)}.`);
  if (picked.length === 0) {
    throw new WitnessError(`No server in ${path} was started.`, skipped.join(" "), EXIT.noVerdict);
  }
  const off = named ? [] : entries.filter((entry) => entry.off);
  const notes = [
    ...(off.length > 0 ? [`Disabled in the config, and not checked: ${listed(off)}.`] : []),
    ...skipped,
  ];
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
