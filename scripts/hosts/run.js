// npm run hosts -- [--scratch DIR] [--install-only] [HOST…]
// Installs the hosts, measures each, and rewrites their measured facts and the manual's table.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { format, resolveConfig } from "prettier";
import { namespaceProblem } from "../namespaces.js";
import { root } from "../source.js";
import { matrixOf, withPart } from "./matrix.js";
import { HOSTS, install, runIsolated } from "./scratch.js";

function stop(message) {
  console.error(message);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scratch: { type: "string" }, "install-only": { type: "boolean" } },
});
const ids = positionals.length > 0 ? positionals : Object.keys(HOSTS);
if (ids.some((id) => !HOSTS[id])) stop(`The hosts are ${Object.keys(HOSTS).join(", ")}.`);
const scratch = resolve(values.scratch ?? join(root, ".interop/hosts"));
install(scratch, ids);
if (values["install-only"]) process.exit(0);
if (namespaceProblem()) stop(namespaceProblem());

const factsFile = join(root, "src/host-profiles/measured.json");
const manual = join(root, "docs/hosts.md");
const captures = join(scratch, "captures");
const measured = JSON.parse(readFileSync(factsFile, "utf8"));
for (const id of ids) {
  console.error(`Measuring ${id}`);
  const script = join(import.meta.dirname, "measure.js");
  const { status } = runIsolated(scratch, [script, id, captures], { stdio: ["ignore", 2, 2] });
  if (status !== 0) stop(`${id} could not be measured, and no file was changed.`);
  measured[id] = JSON.parse(readFileSync(join(captures, `${id}.json`), "utf8"));
}
const options = { ...(await resolveConfig(factsFile)), filepath: factsFile };
writeFileSync(factsFile, await format(JSON.stringify(measured), options));
writeFileSync(manual, withPart(readFileSync(manual, "utf8"), "measured", matrixOf(measured)));
console.error(`The captures, and what each model was sent, are in ${captures}.`);
