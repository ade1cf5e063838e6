// `npm run bench [name…]`: runs the benchmarks in this folder, and prints a Markdown table.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const all = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".js") && file !== "run.js")
  .map((file) => file.slice(0, -3));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = wanted.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Name any of: ${all.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log("| What | Measured | Target | Met |\n| --- | --- | --- | --- |");
for (const name of wanted) {
  const { default: measure } = await import(`./${name}.js`);
  for (const { what, measured, target, met } of await measure()) {
    console.log(`| ${what} | ${measured} | ${target} | ${met ? "yes" : "**no**"} |`);
    if (!met) process.exitCode = 1;
  }
}
