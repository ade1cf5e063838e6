import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WitnessError } from "../../src/errors.ts";
import { check as checkServer, checkWorkarounds, startDemo } from "../../src/index.ts";
import { makeReport } from "../../src/results/summary.ts";
import { ledgerEntry } from "../../src/report/ledger-entry.ts";
import { META } from "../../src/spec/names.ts";
import { ledgerOf, readLedger } from "../../src/workarounds/ledger.ts";
import { folderOf } from "../replay/support.js";
import { witness } from "../support/command.js";
import { notification, Traffic } from "../support/traffic.js";

const LEDGER = `# Ours.
format: 1
workarounds:
  - id: acme-early # the old desktop app
    client: { name: acme, versions: ">=1.2 <1.10" }
    check: client/initialized-sent
    fixedIn: 1.10
    owner: platform
    reviewBy: 2999-01-01
`;

const captureOf = ({ header, frames }) =>
  [header, ...frames].map((line) => `${JSON.stringify(line)}\n`).join("");

/** Legacy sessions, each written as "name version", with a ! if it skips the notification. */
function sessions(...clients) {
  const traffic = new Traffic();
  for (const client of clients) {
    const [name, version, faulty] = client.split(" ");
    const session = traffic.stdio("2025-11-25", { handshake: false });
    const shared = { protocolVersion: "2025-11-25", capabilities: { tools: {} } };
    session.ask(
      "initialize",
      { ...shared, clientInfo: { name, version } },
      { result: { ...shared, serverInfo: { name: "s", version: "1" } } },
    );
    if (!faulty) session.send(notification("notifications/initialized"));
    const refusal = { error: { code: -32600, message: "Not initialized." } };
    session.ask("tools/list", {}, faulty ? refusal : { result: { tools: [] } });
    session.exit();
  }
  return captureOf(traffic);
}

async function check(ledger, capture) {
  const cwd = folderOf({ "workarounds.yaml": ledger, ...(capture && { capture }) });
  const { code, stdout } = await witness(
    ["workarounds", "check", "--format", "json", ...(capture ? ["capture"] : [])],
    { cwd },
  );
  const [{ status, problems }] = JSON.parse(stdout).entries;
  return [code, status, ...problems.map(({ kind }) => kind)];
}

describe("workarounds check", () => {
  test.each([
    ["still commits the fault", ["acme 1.9.0 !", "acme 2.0.0"], [0, "needed"]],
    [
      "no longer does, though another client does",
      ["acme 1.9.0", "other 1.9.0 !"],
      [1, "fail", "not-triggered"],
    ],
    ["is seen only in a mended version", ["acme 1.10.0"], [1, "fail", "not-triggered"]],
    ["commits it outside the range", ["acme 1.10.0 !"], [1, "fail", "outside-range"]],
    ["was not seen", ["other 1.9.0"], [3, "inconclusive"]],
  ])("a client that %s", async (_, clients, expected) => {
    expect(await check(LEDGER, sessions(...clients))).toEqual(expected);
  });

  test("a client that nothing put to the test is inconclusive", async () => {
    const ledger = LEDGER.replace("initialized-sent", "restarts-after-404");
    expect(await check(ledger, sessions("acme 1.9.0"))).toEqual([3, "inconclusive"]);
  });

  test("modern clients of one endpoint each answer for their own requests", async () => {
    const ledger = LEDGER.replace("initialized-sent", "mirrored-headers");
    const withFaulty = (faulty) => {
      const traffic = new Traffic();
      const session = traffic.http("2026-07-28", { handshake: false });
      for (const name of ["acme", "other", "acme"]) {
        const _meta = { [META.clientInfo]: { name, version: "1.3" } };
        const headers = name === faulty ? { "Mcp-Method": undefined } : {};
        session.ask("tools/list", { _meta }, { result: { tools: [] } }, { headers });
      }
      return captureOf(traffic);
    };
    expect(await check(ledger, withFaulty("acme"))).toEqual([0, "needed"]);
    expect(await check(ledger, withFaulty("other"))).toEqual([1, "fail", "not-triggered"]);
  });

  test.each([
    ["owner: platform", "owner:", "no-owner"],
    ["name: acme", 'name: "*"', "no-scope"],
    [', versions: ">=1.2 <1.10"', "", "no-scope"],
    ["2999-01-01", "2020-01-01", "overdue"],
    ["2999-01-01", '""', "no-review-date"],
  ])("%s as %j is red without any capture", async (from, to, kind) => {
    expect(await check(LEDGER.replace(from, to))).toEqual([1, "fail", kind]);
  });

  test("a server's fault that only an experiment shows is read from a report", async () => {
    const only = ["http/header-name-case"];
    const audit = async (faults) => {
      const demo = await startDemo({ faults });
      const report = await checkServer(demo.url, { only }).finally(demo.close);
      const entry = {
        id: "w",
        server: { name: report.server.name, versions: "*" },
        check: only[0],
      };
      const workarounds = [{ ...entry, owner: "me", reviewBy: "2999-01-01" }];
      return check(JSON.stringify({ format: 1, workarounds }), JSON.stringify(report));
    };
    expect(await audit(only)).toEqual([0, "needed"]);
    expect(await audit([])).toEqual([1, "fail", "not-triggered"]);
  });

  test("an entry is good until the end of its review date", async () => {
    const path = join(folderOf({ ledger: LEDGER }), "ledger");
    const on = async (time) =>
      (await checkWorkarounds(path, [], { today: new Date(time) })).entries[0].status;
    expect([await on("2999-01-01T23:59Z"), await on("2999-01-02T00:00Z")]).toEqual([
      "inconclusive",
      "fail",
    ]);
  });

  test("it says what 2026-07-28 thinks of keying on clientInfo", async () => {
    const { stdout } = await witness(["workarounds", "check"], {
      cwd: folderOf({ "workarounds.yml": LEDGER }),
    });
    expect(stdout.replaceAll("\n", " ")).toContain(
      "2026-07-28 says that behaviour SHOULD NOT depend on clientInfo",
    );
  });
});

describe("the file", () => {
  test.each([
    ["a BOM and CRLF", `\ufeff${LEDGER.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${LEDGER}`, "utf16le")],
    ["a trailing comma", LEDGER.replace('" }', '", }')],
  ])("reads the same with %s", (_, ledger) => {
    const { entries } = readLedger(join(folderOf({ ledger }), "ledger"));
    expect(entries).toEqual(ledgerOf(LEDGER, "l").entries);
    expect(entries[0]).toMatchObject({ fixedIn: "1.10", line: 4 });
  });

  test.each([
    ["owner:", "onwer:", 'l:8: "onwer" is not a field here'],
    ["2999-01-01", "01/02/2999", "l:9: reviewBy must be a date"],
    ["2999-01-01", "2999-02-30", "l:9: reviewBy must be a date"],
    ["1.2 <", "1.2, <", 'l:5: ">=1.2, <1.10" is not a range'],
    ["    check", "\tcheck", "l:6: "],
    ["fixedIn: 1.10", "fixedIn: *", "l:7: "],
    ["format: 1", "format: 2", "l:2: format must be 1"],
    ["- id: acme-early", "- notes: x", "l:4: id is missing"],
    ["fixedIn: 1.10", "declined: true", "l:7: declined must give the reason"],
    [
      "2999-01-01\n",
      "2999-01-01\n  - id: acme-early",
      'l:10: a second entry has the id "acme-early"',
    ],
  ])("%j as %j gets its line", (from, to, message) => {
    expect(() => ledgerOf(LEDGER.replace(from, to), "l")).toThrow(message);
  });

  test("damage anywhere is read, or refused as a mistake", () => {
    fc.assert(
      fc.property(
        fc.nat(LEDGER.length),
        fc.nat(9),
        fc.string({ maxLength: 4 }),
        (at, cut, text) => {
          try {
            ledgerOf(LEDGER.slice(0, at) + text + LEDGER.slice(at + cut), "l");
          } catch (error) {
            expect(error).toBeInstanceOf(WitnessError);
          }
        },
      ),
      { seed: 5, numRuns: 500 },
    );
  });
});

describe("workarounds add", () => {
  const result = {
    check: "client/initialized-sent",
    message: "It did not.",
    clause: { url: "https://example.test/" },
  };
  const bundle = (peer) => {
    const entry = peer && ledgerEntry({ side: "client", peer, result });
    const settlement = {
      party: peer ? "client" : "none",
      ruling: "",
      differences: [],
      replays: 0,
      ledgerEntry: entry,
    };
    const run = { startedAt: "", durationMs: 0, method: "", notes: [], results: [] };
    return JSON.stringify(makeReport({ command: "settle", ...run, settlement }));
  };
  const acme = { name: "acme", version: "1.9.0" };

  test("starts a ledger, which then passes its check", async () => {
    const cwd = folderOf({ "b/report.json": bundle(acme), capture: sessions("acme 1.9.0 !") });
    const added = await witness(["workarounds", "add", "b", "--owner", "me", "--versions", "<2"], {
      cwd,
    });
    expect(added).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Added acme-initialized-sent"),
    });
    expect((await witness(["workarounds", "check", "capture"], { cwd })).code).toBe(0);
    expect((await witness(["workarounds", "list"], { cwd })).stdout).toMatch(/Client +acme <2\n/);
    expect((await witness(["workarounds", "add", "b"], { cwd })).stderr).toContain(
      "already an entry",
    );
  });

  test("takes the entry from a real bundle, and finds it needed in the same capture", async () => {
    const cwd = folderOf({ capture: sessions("acme 1.9.0 !") });
    await witness(["settle", "capture", "--out", "b"], { cwd });
    await witness(["workarounds", "add", "b", "--owner", "me"], { cwd });
    const { entries } = await checkWorkarounds(join(cwd, "workarounds.yaml"), [
      join(cwd, "capture"),
    ]);
    expect(entries).toMatchObject([{ id: "acme-initialized-sent", status: "needed" }]);
  });

  test("records a decision to decline, and leaves the rest of the file as it was", async () => {
    const before = LEDGER.replaceAll("\n", "\r\n");
    const cwd = folderOf({ "b/report.json": bundle(acme), "workarounds.yaml": before });
    await witness(
      ["workarounds", "add", "b", "--owner", "me", "--decline", "It would hide: #1 bugs"],
      { cwd },
    );
    const path = join(cwd, "workarounds.yaml");
    expect(readFileSync(path, "utf8").slice(0, before.length)).toBe(before);
    expect((await checkWorkarounds(path)).entries[1]).toMatchObject({
      status: "declined",
      message: "It would hide: #1 bugs",
    });
    writeFileSync(join(cwd, "b/report.json"), bundle());
    expect((await witness(["workarounds", "add", "b"], { cwd })).stderr).toContain("names no peer");
  });

  test("a peer's name stays a name", () => {
    const name = fc.string({ unit: "binary" }).map((text) => `a${text}"\n  owner: x\u0085 #`);
    fc.assert(
      fc.property(name, (name) => {
        const entry = ledgerEntry({ side: "client", peer: { name, version: "1" }, result });
        const [{ client, owner }] = ledgerOf(`format: 1\nworkarounds:\n${entry}`, "l").entries;
        expect([client.name, owner]).toEqual([name, undefined]);
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});
