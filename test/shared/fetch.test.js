import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratch, witness } from "../support/command.js";
import { specDir } from "../support/outside.js";

/** A repository with these folders of the documents and an unwanted file, as `url#commit`. */
function mirror(...folders) {
  const repo = scratch();
  const git = (...args) => execFileSync("git", args, { cwd: repo, encoding: "utf8" }).trim();
  for (const folder of folders) {
    const [from, to = from] = [folder].flat();
    cpSync(join(specDir, from), join(repo, to), { recursive: true });
  }
  writeFileSync(join(repo, "unwanted.txt"), "");
  git("init", "--quiet");
  git("config", "uploadpack.allowFilter", "true");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Copy");
  execFileSync("chmod", ["-R", "u+w", repo]);
  return `${pathToFileURL(repo)}#${git("rev-parse", "HEAD")}`;
}

const mirrors = () => ["--mcp-repo", mirror("docs", "schema"), "--http-repo", mirror("specs")];
const cacheIn = (folder) => ({ env: { XDG_CACHE_HOME: folder, MCP_WITNESS_SPEC_DIR: "" } });

test("fills the cache with the documents alone, after which clauses are quoted", async () => {
  const options = cacheIn(scratch());
  const explain = ["explain", "stdio.stdout-only-messages"];
  expect((await witness(explain, options)).stdout).not.toMatch(/MUST NOT write/);

  const { code, stdout, stderr } = await witness(["spec", "fetch", ...mirrors()], options);
  expect(code).toBe(0);
  expect(stderr).toMatch(/quotes all \d+ clauses|lacks a sentence of \d+ of/);
  expect(readdirSync(stdout.trim()).sort()).toEqual(["docs", "schema", "specs"]);
  expect((await witness(explain, options)).stdout).toMatch(/MUST NOT write/);
});

test("takes an extension from its own repository, and goes on without one that fails", async () => {
  const tasks = mirror(["extensions/tasks", "specification/draft"]);
  const others = ["--repo", `tasks=${tasks}`, "--repo", `apps=${join(scratch(), "absent")}`];
  const args = ["spec", "fetch", "--out", join(scratch(), "spec"), ...mirrors(), ...others];
  const { code, stdout, stderr } = await witness(args);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/absent.*Going on without it/)]);
  expect(readdirSync(join(stdout.trim(), "extensions"), { recursive: true })).toEqual([
    "tasks",
    "tasks/tasks.md",
  ]);
});

test("a failed fetch names the cause and keeps the earlier copy", async () => {
  const cache = scratch();
  const flags = mirrors();
  const { stdout } = await witness(["spec", "fetch", ...flags], cacheIn(cache));
  // Without `#commit` the pinned commit is asked for, which this mirror lacks.
  flags[3] = flags[3].split("#")[0];
  const failed = await witness(["spec", "fetch", ...flags], cacheIn(cache));
  expect(failed).toMatchObject({ code: 3, stderr: expect.stringMatching(/Cannot fetch d8cc2e8/) });
  expect(existsSync(join(stdout.trim(), "specs/rfc9110.xml"))).toBe(true);
  expect(readdirSync(join(cache, "mcp-witness"))).toHaveLength(1);
});

test("says how many clauses an incomplete copy cannot quote", async () => {
  const flags = ["--mcp-repo", mirror("docs"), "--http-repo", mirror("specs")];
  const { stderr } = await witness(["spec", "fetch", "--out", join(scratch(), "spec"), ...flags]);
  expect(stderr).toMatch(/lacks a sentence of \d+ of \d+ clauses/);
});

test("refuses to fill a folder that holds other files", async () => {
  const out = scratch();
  mkdirSync(join(out, "mine"));
  const { code, stderr } = await witness(["spec", "fetch", "--out", out, ...mirrors()]);
  expect([code, readdirSync(out)]).toEqual([2, ["mine"]]);
  expect(stderr).toMatch(/is not empty/);
});

test("says so when git is missing", async () => {
  const args = ["spec", "fetch", "--out", join(scratch(), "spec"), ...mirrors()];
  const { code, stderr } = await witness(args, { env: { PATH: scratch() } });
  expect([code, stderr]).toEqual([3, expect.stringMatching(/git is not installed/)]);
});
