import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createWorkarounds, loadWorkarounds } from "../../src/workarounds/runtime.ts";
import { folderOf } from "../replay/support.js";
import { root } from "../support/command.js";

const ledgerFor = (versions) => ({
  format: 1,
  workarounds: [{ id: "w", client: { name: "acme", versions } }],
});

test.each([
  ["<1.10", "1.9.3", true],
  ["<1.10", "1.10.0", false],
  [">=1.2 <2", "1.5.0-beta.1", true],
  ["^1", "v1.4", true],
  [">=2025.3", "2025.03.14.2", true],
  ["<2", "1a2b3c", false],
  ["nightly", "nightly", true],
  ["<2", undefined, false],
  ["<2", { toString: 1 }, false],
  ["*", undefined, true],
  [undefined, "1.0.0", false],
])("the range %s and the version %j: %s", (versions, version, applies) => {
  expect(createWorkarounds(ledgerFor(versions)).applies("w", { name: "acme", version })).toBe(
    applies,
  );
});

test("counts each firing, and nothing else", () => {
  const ledger = `format: 1
workarounds:
  - { id: w, client: { name: 'a"b', versions: 1.10 } }
  - { id: idle, server: { name: s, versions: "*" } }
  - { id: no, client: { name: 'a"b', versions: "*" }, declined: Not ours to mend. }`;
  const onFire = vi.fn();
  const workarounds = loadWorkarounds(join(folderOf({ ledger }), "ledger"), { onFire });
  const peer = { name: 'a"b', version: "1.10.2" };
  const answers = [
    workarounds.applies("w", peer),
    workarounds.fire("w", peer),
    workarounds.fire("w", peer),
    workarounds.fire("w", { ...peer, name: "other" }),
    workarounds.fire("w", undefined),
    workarounds.fire("no", peer),
  ];
  expect(answers).toEqual([true, true, true, false, false, false]);
  expect(onFire.mock.calls.flat()).toEqual([1, 2].map((count) => ({ id: "w", ...peer, count })));
  expect(workarounds.counts()).toEqual({ w: 2, idle: 0 });
  expect(workarounds.prometheus().split("\n").slice(1)).toEqual([
    "# TYPE mcp_workaround_fired_total counter",
    'mcp_workaround_fired_total{workaround="w",peer="a\\"b"} 2',
    'mcp_workaround_fired_total{workaround="idle",peer="s"} 0',
    "",
  ]);
});

test("an id that has left the ledger no longer applies, and is pointed out once", () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const workarounds = createWorkarounds(ledgerFor("*"));
  expect([1, 2].map(() => workarounds.fire("gone", { name: "acme" }))).toEqual([false, false]);
  expect(warn).toHaveBeenCalledOnce();
  warn.mockRestore();
});

test.each([undefined, { format: 2 }, { format: 1, workarounds: [null] }])(
  "refuses %j at start",
  (ledger) => {
    expect(() => createWorkarounds(ledger)).toThrow("not a workaround ledger");
  },
);

test("the built file imports nothing else of ours", () => {
  const source = readFileSync(join(root, "dist/workarounds.js"), "utf8");
  const imported = [...source.matchAll(/(?:from |import\()"([^"/:]*)/g)].map(([, name]) => name);
  expect([...new Set(imported)].sort()).toEqual(["node", "semver", "yaml"]);
});
