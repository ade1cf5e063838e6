// How long `check --config --quick` takes for many local HTTP servers, and in how much memory.
// Each server is a demo with a port and a state of its own. They all run in this process, and so
// share the machine with the checker.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startDemo } from "../dist/index.js";
import { inFolder, measured, underMegabytes } from "./support/measure.js";

export const measure = (count, options) =>
  inFolder(async (folder) => {
    const demos = [];
    try {
      while (demos.length < count) demos.push(await startDemo(options));
      const [config, output, journal] = ["mcp.json", "report.json", "journal"].map((name) =>
        join(folder, name),
      );
      const servers = demos.map(({ url }, index) => [`server-${index}`, { url }]);
      writeFileSync(config, JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
      const files = ["--config", config, "--journal", journal, "--output", output];
      const usage = await measured(["check", "--quick", ...files]);
      const { fleet } = JSON.parse(readFileSync(output, "utf8"));
      const { length } = fleet.servers.filter(
        ({ problem, summary }) => !problem && summary.verdicts.pass > 0,
      );
      if (length < count) throw new Error(`only ${length} of ${count} got a verdict`);
      return usage;
    } finally {
      await Promise.all(demos.map((demo) => demo.close()));
    }
  });

/** It takes fewer requests, and still has a result for each check in both eras. */
export const oneTool = {
  name: "one-tool",
  setup(definition) {
    definition.tools = definition.tools.slice(0, 1);
    definition.capabilities = { tools: {} };
  },
};

export const rows = {
  async hundred() {
    const { seconds } = await measure(100);
    return {
      what: "`check --quick`, 100 local servers",
      measured: `${seconds.toFixed(1)} s`,
      target: "under 30 s",
      met: seconds < 30,
    };
  },
  async thousand() {
    const usage = await measure(1000, { modules: [oneTool] });
    return underMegabytes("`check --quick`, 1,000 local servers: peak memory", usage, 400);
  },
};
