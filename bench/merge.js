// The memory that `merge` takes for 500 shards. They are copies of one real shard, renamed.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startDemo } from "../dist/index.js";
import { inFolder, measured, underMegabytes } from "./support/measure.js";

const SHARDS = 500;

async function oneShard(folder) {
  const demo = await startDemo();
  try {
    const config = join(folder, "mcp.json");
    writeFileSync(config, JSON.stringify({ mcpServers: { "the-server": { url: demo.url } } }));
    const journal = join(folder, "journal");
    const fleet = ["--config", config, "--shard", "1/1", "--journal", journal];
    return (await measured(["check", "--quick", ...fleet, "--format", "json"])).stdout;
  } finally {
    await demo.close();
  }
}

export async function writeShards(folder) {
  const text = await oneShard(folder);
  const shards = join(folder, "shards");
  mkdirSync(shards);
  for (let index = 1; index <= SHARDS; index++) {
    const report = JSON.parse(text.replaceAll("the-server", `server-${index}`));
    Object.assign(report.fleet.shard, { index, of: SHARDS });
    writeFileSync(join(shards, `${index}.json`), JSON.stringify(report, null, 2));
  }
  return shards;
}

export const rows = {
  memory: () =>
    inFolder(async (folder) => {
      const output = join(folder, "fleet.json");
      const usage = await measured(["merge", await writeShards(folder), "--output", output]);
      const { length } = JSON.parse(readFileSync(output, "utf8")).fleet.servers;
      if (length !== SHARDS) throw new Error(`merge kept ${length} of ${SHARDS} servers`);
      return underMegabytes("`merge`, 500 reports: peak memory", usage, 400);
    }),
};
