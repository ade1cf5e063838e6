import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Linter } from "eslint";
import { expect, test } from "vitest";
import { layering, rows } from "../eslint.config.js";
import { CHECKS } from "../src/checks/index.ts";
import { root } from "./support/command.js";

const SOURCES = new Map(
  readdirSync(join(root, "src"), { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file.replaceAll("\\", "/"), readFileSync(join(root, "src", file), "utf8")]),
);

/** `import()` is left out, since it loads later. So is `import type`, unless asked for. */
function importsOf(file, withTypes) {
  const statements = SOURCES.get(file).matchAll(/^(?:import|export) (type )?[^;"]*"(\.[^"]*)";/gm);
  return [...statements]
    .filter(([, isType]) => withTypes || !isType)
    .map(([, , path]) => posix.join(posix.dirname(file), path))
    .filter((path) => SOURCES.has(path));
}

function circles(withTypes) {
  const found = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) {
      for (const next of new Set(importsOf(file, withTypes))) visit(next, [...path, file]);
      done.add(file);
    }
  };
  for (const file of SOURCES.keys()) visit(file, []);
  return found;
}

test("no file loads itself by way of others", () => {
  expect(importsOf("index.ts", false).length).toBeGreaterThan(10);
  expect(circles(false)).toEqual([]);
});

// These hold each other: a server, its calls and its layers; a scenario, its run and its
// connections; a link and its credentials.
const MUTUAL_TYPES = /^(server\/kit|engine\/probe)\/|client\/credentials/;

test("nor do types go in a circle, except between objects that hold each other", () => {
  expect(circles(true).filter((circle) => !MUTUAL_TYPES.test(circle))).toEqual([]);
});

test("the id of every check is written out in its area, so that grep finds it", () => {
  const text = [...SOURCES]
    .flatMap(([file, source]) => (file.startsWith("checks/") ? source : []))
    .join();
  expect(CHECKS.map(({ id }) => id).filter((id) => !text.includes(`"${id}"`))).toEqual([]);
});

test("no two files export one type name", () => {
  const names = [...SOURCES.values()].flatMap(
    (source) => source.match(/(?<=^export (?:interface|type|class) )\w+/gm) ?? [],
  );
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test("the architecture page lists the folders in the linter's rows", () => {
  const page = readFileSync(join(root, "docs/architecture.md"), "utf8");
  const listed = [...page.matchAll(/^\| (\d+) \| `([\w-]+)\/`/gm)].map(
    ([, row, name]) => `${row} ${name}`,
  );
  expect(listed).toEqual(rows.flatMap((row, index) => row.map((name) => `${index + 1} ${name}`)));
});

test.each([
  ["engine/a.ts", 'import "../spec/b.ts"; import "./c/d.ts"; import "../files.ts";', 0],
  ["engine/a.ts", 'import { b } from "../checks/b.ts";', 1],
  ["engine/a.ts", 'import type { B } from "./../checks/b.ts";', 1],
  ["engine/a.ts", 'export * from "../checks/b.ts";', 1],
  ["engine/a.ts", 'await import("../checks/b.ts");', 1],
  ["engine/a.ts", 'type B = import("../checks/b.ts").B;', 1],
  ["engine/a.ts", 'import "../index.ts";', 1],
  ["engine/a.ts", 'import "@modelcontextprotocol/client";', 1],
  ["replay/a.ts", 'import "../settle/b.ts";', 1],
  ["files.ts", 'import "./spec/b.ts";', 1],
  ["unlisted/a.ts", "", 1],
])("in src/%s, the linter takes `%s` for %i breaches of the layering", (file, code, count) => {
  const messages = new Linter({ cwd: root }).verify(code, [layering], join(root, "src", file));
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(Array(count).fill("project/layers"));
});

test.for(["cli/commands/check.ts", "cli/commands/judge.ts", "report/terminal.ts"])(
  "%s does not load zod, which would take a fifth of a quick check",
  (entry) => {
    const paths = new Map([[entry, entry]]);
    for (const [file, path] of paths) {
      for (const next of importsOf(file, false)) {
        if (!paths.has(next)) paths.set(next, `${path} > ${next}`);
      }
    }
    const loading = [...paths].filter(([file]) => /^import [^t].*"zod"/m.test(SOURCES.get(file)));
    expect(loading.map(([, path]) => path)).toEqual([]);
  },
);
