import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { toSarif } from "../../src/report/sarif.ts";
import { scratch } from "../support/command.js";
import { oneOfEach, report } from "../support/reports.js";

afterEach(() => vi.unstubAllEnvs());

const ordinary = report(oneOfEach());
const fault = ordinary.results.find(({ verdict }) => verdict === "fail");
const runOf = (changes) =>
  JSON.parse(toSarif({ ...ordinary, results: [fault], ...changes })).runs[0];
const placeOf = ({ locations: [{ physicalLocation: at }] }) =>
  `${at.artifactLocation.uri}:${at.region.startLine}`;

function repository(files) {
  const cwd = scratch();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  vi.stubEnv("GITHUB_WORKSPACE", cwd);
  vi.stubEnv("GITHUB_WORKFLOW_REF", "acme/shop/.github/workflows/ci.yml@refs/heads/main");
  return cwd;
}

test.each([
  [["bash", "-c", "node server.js"], "server.js:1"],
  [["bash", "-c", "PORT=0 node 'my src/a.js' --stdio"], "my%20src/a.js:1"],
  [["node", "my src/a.js"], "my%20src/a.js:1"],
  [["node", "missing.js"], ".github/workflows/ci.yml:1"],
  [["npx", "some-server"], ".github/workflows/ci.yml:1"],
])("a fault of %j stands at %s", (command, place) => {
  const cwd = repository({ "server.js": "", "my src/a.js": "", ".github/workflows/ci.yml": "" });
  expect(runOf({ target: { kind: "stdio", command, cwd } }).results.map(placeOf)).toEqual([place]);
});

test("the same fault of two servers is two alerts, each at its entry", () => {
  const cwd = repository({ "mcp.json": '{"mcpServers": {\n"crm-eu": {},\n"crm": {}\n}}' });
  const { results } = runOf({
    target: { kind: "file", path: join(cwd, "mcp.json") },
    results: ["crm", "crm-eu"].map((server) => ({ ...fault, server })),
  });
  expect(results.map(placeOf)).toEqual(["mcp.json:3", "mcp.json:2"]);
  const [a, b] = results.map((result) => result.partialFingerprints.primaryLocationLineHash);
  expect(a).not.toBe(b);
});

test("a fault that the baseline accepts opens no alert", () => {
  const { results, invocations } = runOf({ results: [{ ...fault, accepted: "Due in May" }] });
  expect(results).toEqual([]);
  expect(JSON.stringify(invocations)).toContain("Due in May");
});
