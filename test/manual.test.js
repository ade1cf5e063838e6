import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "../src/cli/program.ts";
import * as library from "../src/index.ts";
import { root } from "./support/command.js";
import { brokenLinks, commandsOf, linksOf, pagesIn } from "./support/manual.js";

test("every link leads to a file and a heading", () => {
  expect(brokenLinks(root)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = ["README.md", ...linksOf(join(root, "README.md"))];
  expect(pagesIn(root).filter((page) => !linked.includes(page))).toEqual([]);
});

test("the page on the library names every export", () => {
  const page = readFileSync(join(root, "docs/library.md"), "utf8");
  expect(Object.keys(library).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test("every example uses commands and options that exist", async () => {
  const program = await buildProgram({ exit() {} }, () => true);
  const unknownIn = (line) => {
    const [ours] = line.replace(/'[^']*'|"[^"]*"/g, "TEXT").split(/ (?:--|#|\||&&) /);
    const words = ours.split(/\s+/).slice(1);
    let command = program;
    for (const word of words)
      command = command.commands.find((child) => child.name() === word) ?? command;
    if (command === program) return [line];
    const flags = command.options.flatMap(({ short, long }) => [short, long]);
    return words
      .filter((word) => /^--?[a-z]/i.test(word) && !flags.includes(word.split("=")[0]))
      .map((word) => `${word} in ${line}`);
  };
  const examples = pagesIn(root).flatMap((page) => commandsOf(join(root, page)));
  expect(examples.length).toBeGreaterThan(50);
  expect(examples.flatMap(unknownIn)).toEqual([]);
});
