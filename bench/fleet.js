// How long `check --config --quick` takes for many local HTTP servers, and in how much memory.
// Each server is a demo with a port and a state of its own. They all run in this process, and so
// share the machine with the checker.
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startDemo } from "../dist/index.js";
import { measured } from "./support/measure.js";

export async function measure(count) {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  const demos = [];
  try {
    while (demos.length < count) demos.push(await startDemo());
    const [config, output, journal] = ["mcp.json", "report.json", "journal"].map((name) =>
      join(folder, name),
    );
    const servers = demos.map(({ url }, index) => [`server-${index}`, { url }]);
    writeFileSync(config, JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
    const usage = await measured([
      "check",
      "--quick",
      "--config",
      config,
      "--journal",
      journal,
      "--output",
      output,
    ]);
    const { fleet } = JSON.parse(readFileSync(output, "utf8"));
    const judged = fleet.servers.filter(
      ({ problem, summary }) => !problem && summary.verdicts.pass > 0,
    );
    if (judged.length < count) throw new Error(`only ${judged.length} of ${count} got a verdict`);
    return { ...usage, reportMegabytes: statSync(output).size / 1e6 };
  } finally {
    await Promise.all(demos.map((demo) => demo.close()));
    rmSync(folder, { recursive: true });
  }
}

export default async function bench() {
  const small = await measure(100);
  const large = await measure(1000);
  const ratio = large.seconds / small.seconds;
  return [
    {
      what: "check --quick, 100 local HTTP servers",
      measured: `${small.seconds.toFixed(1)} s`,
      target: "under 30 s",
      met: small.seconds < 30,
    },
    {
      what: "check --quick, 100 local HTTP servers: peak memory",
      measured: `${Math.round(small.megabytes)} MB`,
      target: "under 400 MB",
      met: small.megabytes < 400,
    },
    {
      what: "check --quick, 1,000 local HTTP servers",
      measured: `${large.seconds.toFixed(0)} s, ${ratio.toFixed(1)} times as long, in ${Math.round(large.megabytes)} MB`,
      target: "about 10 times as long",
      met: ratio < 12,
    },
  ];
}
