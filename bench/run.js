// `npm run bench [name…]`: runs the benchmarks in this folder, and prints a Markdown table.
// Each file exports `rows`, and may export `longRows`, which run only when they are named in full.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const all = [];
for (const file of readdirSync(new URL(".", import.meta.url))) {
  if (!file.endsWith(".js") || file === "run.js") continue;
  const { rows = {}, longRows = {} } = await import(`./${file}`);
  const group = file.slice(0, -".js".length);
  for (const [name, measure] of Object.entries({ ...rows, ...longRows })) {
    all.push({ group, name: `${group}/${name}`, measure, long: name in longRows });
  }
}

const asked = process.argv.slice(2);
const matches = (word) => (row) => row.name === word || (row.group === word && !row.long);
const unknown = asked.find((word) => !all.some(matches(word)));
if (unknown) {
  const names = all.map(({ name }) => name).join("\n  ");
  console.error(`There is no benchmark "${unknown}". Name a group, or any of:\n  ${names}`);
  process.exit(2);
}
const wanted = all.filter((row) =>
  asked.length > 0 ? asked.some((word) => matches(word)(row)) : !row.long,
);

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log("| Benchmark | What | Measured | Target | Met |\n| --- | --- | --- | --- | --- |");
for (const { name, measure } of wanted) {
  try {
    for (const { what, measured, target, met } of [await measure()].flat()) {
      console.log(
        `| \`${name}\` | ${what} | ${measured} | ${target} | ${met ? "yes" : "**no**"} |`,
      );
      if (!met) process.exitCode = 1;
    }
  } catch (error) {
    console.error(`${name} could not be measured:`, error);
    process.exitCode = 1;
  }
}
console.log(`\nThe run took ${Math.round(process.uptime())} s.`);
