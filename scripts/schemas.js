// Writes schemas/, the JSON Schemas of the stored formats. With --check it only compares.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { importSource } from "./source.js";

const source = await importSource(
  "capture/frames.ts",
  "results/report.ts",
  "report/baseline-file.ts",
  "report/matrix/format.ts",
  "workarounds/format.ts",
);

const FORMATS = {
  report: [source.reportSchema, "What check, judge, settle, probe and replay write as JSON."],
  matrix: [source.matrixSchema, "What matrix writes as JSON."],
  baseline: [source.baselineSchema, "The known faults that --baseline accepts."],
  ledger: [source.ledgerSchema, "The workaround ledger, which is kept as YAML."],
  capture: [
    z.union([source.captureHeaderSchema, source.frameSchema]),
    "One line of a capture: the header, which comes first, or a frame.",
  ],
};

const folder = new URL("../schemas/", import.meta.url);
for (const [name, [schema, description]] of Object.entries(FORMATS)) {
  // As input, so that the members that a later version adds do not make a file invalid.
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: "input" });
  const title = `mcp-witness ${name}`;
  const text = `${JSON.stringify({ $schema, title, description, ...rest }, null, 2)}\n`;
  const file = new URL(`${name}.schema.json`, folder);
  if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`schemas/${name}.schema.json is out of date. Run: npm run schemas`);
    process.exitCode = 1;
  } else {
    mkdirSync(folder, { recursive: true });
    writeFileSync(file, text);
  }
}
