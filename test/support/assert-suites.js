// The same small suite for each test runner, in a project that has this package installed.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { bin, root, scratch } from "./command.js";
import { stored } from "./reports.js";

const demo = (...args) =>
  JSON.stringify({ command: [process.execPath, bin, "demo", "serve", "--stdio", ...args] });

/** Its first test passes and its second fails. `imports` must bring `test` and `assertConforms`. */
export function projectWith(file, imports) {
  const cwd = scratch();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(root, join(cwd, "node_modules/mcp-witness"));
  stored(cwd, "package.json", {});
  const options = '{ quick: true, only: ["content"] }';
  stored(
    cwd,
    file,
    `${imports}
    test("clean", () => assertConforms(${demo()}, ${options}).then(() => {}));
    test("faulty", () => assertConforms(${demo("--fault", "content/base64")}, ${options}));`,
  );
  return cwd;
}
