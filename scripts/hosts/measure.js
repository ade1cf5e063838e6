// Measures one host, as the first process of namespaces of its own: measure.js <id> <folder>
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assertInNamespaces } from "../namespaces.js";
import { importSource } from "../source.js";
import { factsIn, OFFERS } from "./calibration.js";

assertInNamespaces("npm run hosts");
const [id, folder] = process.argv.slice(2);
const { installedHost, observeAndKeep, Redactor } = await importSource(
  "hosts/run/installed.ts",
  "hosts/run/evidence.ts",
  "capture/redact.ts",
);

const host = await installedHost(id, {});
const runs = {};
for (const [name, offer] of Object.entries(OFFERS)) {
  const stem = join(folder, `${id}.${name}`);
  runs[name] = await observeAndKeep(host, offer, { stem, redactor: new Redactor() });
  const { problem, refused } = runs[name];
  if (problem && (name === "main" || !refused))
    throw new Error(`${problem.cause}\n${problem.stderr}`);
}
const frames = readFileSync(join(folder, `${id}.main.jsonl`), "utf8")
  .trim()
  .split("\n");
const sendsVersionHeader = frames
  .map((line) => JSON.parse(line))
  .filter(({ kind, text }) => kind === "request" && text?.includes('"tools/call"'))
  .every(({ headers }) => headers.some(([name]) => /^mcp-protocol-version$/i.test(name)));
const date = new Date().toISOString().slice(0, 10);
const measured = { version: host.version, date, sendsVersionHeader, values: factsIn(runs) };
writeFileSync(join(folder, `${id}.json`), JSON.stringify(measured));
