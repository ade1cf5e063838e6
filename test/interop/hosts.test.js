// The real Codex, from `npm run hosts -- --install-only codex`, in a namespace with only loopback.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { matrixOf } from "../../scripts/hosts/matrix.js";
import { runIsolated } from "../../scripts/hosts/scratch.js";
import { bin, root, scratch } from "../support/command.js";
import { demoCommand, resultOf } from "../support/demo.js";

const folder = join(root, ".interop/hosts");
const read = (...path) => readFileSync(join(...path), "utf8");
const measured = JSON.parse(read(root, "src/host-profiles/measured.json"));

function reportOf(command, ...args) {
  const { stdout, stderr } = runIsolated(folder, [
    bin,
    command,
    "--host",
    "codex",
    "--format",
    "json",
    ...args,
  ]);
  expect(stdout, stderr).not.toBe("");
  return JSON.parse(stdout);
}

test("Codex does what its profile and the manual say", () => {
  const captures = scratch();
  const { status, stderr } = runIsolated(folder, [
    join(root, "scripts/hosts/measure.js"),
    "codex",
    captures,
  ]);
  expect(status, stderr).toBe(0);
  expect(JSON.parse(read(captures, "codex.json"))).toEqual({
    ...measured.codex,
    date: expect.any(String),
  });
  expect(read(root, "docs/hosts.md")).toContain(matrixOf(measured));
});

test("hosts --run measures the losses that the profile predicts", () => {
  const faults = ["array-without-items", "tuple-items", "schema-size", "result-size"].map(
    (name) => `hosts/${name}`,
  );
  const { hosts } = reportOf("hosts", "--run", "--", ...demoCommand({ faults }));
  expect(hosts.columns[0].run).toMatchObject({ onlyPredicted: [], onlyMeasured: [] });
  for (const fault of faults) {
    const [cell] = hosts.rows.find(({ check }) => check === fault).cells;
    expect([cell.basis, cell.losses.length], fault).toEqual(["run", 1]);
  }
});

test.each(["stdio", "http"])("probe --host measures it over %s", (transport) => {
  const report = reportOf("probe", "--scenario", "main", "--transport", transport);
  expect(report.client).toMatchObject({ name: "codex-mcp-client", transport });
  expect(resultOf(report, "client/asks-for-progress").verdict).toBe("pass");
});
