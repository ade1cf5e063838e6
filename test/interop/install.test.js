// The package as a user gets it. Packing and installing run the build, so they work on a copy.
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listening, root, run, scratch } from "../support/command.js";
import { brokenLinks } from "../support/manual.js";

const SLOW = 900_000;
const QUIET = ["--no-audit", "--no-fund", "--prefer-offline"];
const env = { NODE_EXTRA_CA_CERTS: process.env.CERTIFICATES_FOR_NPM || undefined };
const tool = (name) => join(root, "node_modules/.bin", name);
const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const PROGRAM = `
import { check, exitCodeOf, startDemo, type Report, type Verdict } from "mcp-witness";
import { assertConforms } from "mcp-witness/assert";
import { createWorkarounds } from "mcp-witness/workarounds";

const demo = await startDemo();
const report: Report = await check({ url: demo.url }, { quick: true, only: ["http"] });
await demo.close();
const verdicts: Verdict[] = report.results.map((result) => result.verdict);
// @ts-expect-error: were the types lost, this would be "any" and no error.
const wrong: number | undefined = report.results[0]?.clause.level;

const ledger = { format: 1, workarounds: [{ id: "w", client: { name: "a", versions: "<2" } }] };
const fired: boolean = createWorkarounds(ledger).fire("w", { name: "a", version: "1.0.0" });
console.log(exitCodeOf(report), verdicts.includes("pass"), wrong !== undefined, fired, typeof assertConforms);
`;

async function ok(command, args, cwd) {
  const { code, stdout, stderr } = await run(command, args, { cwd, env });
  expect(code, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

let copy;
let tarball;

beforeAll(async () => {
  copy = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  const listed = await ok(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
    root,
  );
  for (const file of listed.split("\0").filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(copy, file));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  await ok("git", ["init", "-q"], copy);
  await ok("git", ["add", "-A"], copy);
  await ok(
    "git",
    [...identity, "commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "Copy"],
    copy,
  );
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  await ok("npm", ["pack", "--silent"], copy);
  tarball = join(
    copy,
    readdirSync(copy).find((name) => name.endsWith(".tgz")),
  );
}, SLOW);

afterAll(() => rmSync(copy, { recursive: true, force: true }));

test.each([
  ["the tarball", () => tarball],
  ["a git URL", () => `git+${pathToFileURL(copy).href}`],
])(
  "from %s, the command runs its demo and a TypeScript program uses the library",
  async (_, source) => {
    const cwd = scratch();
    writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
    await ok(
      "npm",
      ["install", ...QUIET, source(), `@types/node@${devDependencies["@types/node"]}`],
      cwd,
    );
    expect(existsSync(join(cwd, "node_modules/@modelcontextprotocol"))).toBe(false);

    expect(brokenLinks(join(cwd, "node_modules/mcp-witness"))).toEqual([]);

    const command = join(cwd, "node_modules/.bin/mcp-witness");
    const { url } = await listening(command, ["demo", "serve", "--port", "0"], { cwd });
    await ok(
      command,
      ["check", "--quick", url, "--fixtures", "fixtures", "-o", "report.html"],
      cwd,
    );
    await ok(command, ["replay", "fixtures", "--against", url], cwd);

    writeFileSync(join(cwd, "program.ts"), PROGRAM);
    await ok(
      tool("tsc"),
      ["--strict", "--module", "nodenext", "--target", "es2023", "program.ts"],
      cwd,
    );
    expect(await ok(process.execPath, ["program.js"], cwd)).toBe("0 true true true function\n");
  },
  SLOW,
);

test("publint finds nothing", async () => {
  expect(await ok(tool("publint"), ["run", "--strict", tarball], copy)).toContain("All good");
});

test(
  "the types resolve for every way of importing ES modules",
  async () => {
    const report = await ok(
      tool("attw"),
      ["--profile", "esm-only", "--no-definitely-typed", tarball],
      copy,
    );
    expect(report).toContain("mcp-witness/workarounds");
  },
  SLOW,
);
