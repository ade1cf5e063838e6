import fc from "fast-check";
import { expect, test } from "vitest";
import { headlineOf } from "../../src/report/outline.ts";
import { withRepros } from "../../src/report/repro.ts";
import { toTerminal } from "../../src/report/terminal.ts";
import { widthOf } from "../../src/report/terminal/page.ts";
import {
  caseFailure,
  exchange,
  fleetReport,
  HOSTILE,
  oneOfEach,
  report,
  reportHolding,
  result,
} from "../support/reports.js";

const CONTROLS = /[^\P{Cc}\n]|\u202e/u;

test("with --verbose, a failure comes first, with its bytes marked, its clause, its fix and its repro", () => {
  const text = toTerminal(withRepros(report(oneOfEach())), { verbose: true });
  const order = [
    "✖ Headline of http/",
    "▲ Headline of tools/names",
    "◆ Headline",
    "? tools/slow",
    "What was checked",
  ];
  const places = order.map((part) => text.indexOf(part));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
  expect(text).toContain("server · MUST · failed 3 of 3 attempts");
  expect(text).toContain(`mcp-session-id: 019a\n${" ".repeat(12)}${"^".repeat(20)}\n`);
  expect(text).toContain("HTTP 404\n                 ^^^\n");
  expect(text).toContain("In summary: Our own words.");
  expect(text).toContain(`-H "mcp-session-id: $SESSION"`);
  expect(text).toContain("To run 1 more check, add --burst N.");
  expect(text).toContain("1 of 3 checks that rest on a MUST or SHOULD");
});

test("by default a warning takes a line, and long repros and tables are left out", () => {
  const text = toTerminal(withRepros(report(oneOfEach())));
  expect(text).toMatch(/\n▲ Headline of tools\/names +tools\/names\n◆ Headline/);
  expect(text).toMatch(/Next {4}Add --verbose/);
  expect(text).not.toMatch(/curl|What was checked|Title of/);
});

test("a fault in an older report is not headed as if it held", () => {
  const older = result("a/b", "fail", { headline: undefined });
  expect(toTerminal(report([older]))).toContain("✖ Not met: Title of a/b");
});

test("a rule's count is one of messages, not of attempts", () => {
  const ruled = result("a/b", "fail", { counted: "message", attempts: { made: 69, failed: 2 } });
  expect(toTerminal(report([ruled]))).toContain("in 2 of 69 messages");
});

test("the excerpt shows the step that led up to the fault, and a header that was left out", () => {
  const ended = exchange({ body: "" });
  ended.request.method = "DELETE";
  const evidence = {
    control: [exchange({ headers: [["Mcp-Session-Id", "019a"]] })],
    trial: [ended, exchange({ status: 400 })],
  };
  expect(toTerminal(report([result("a/b", "fail", { evidence })]))).toMatch(
    /before {2}DELETE → 200\n[^]*no mcp-session-id header/,
  );
});

test("a mark deep in a long answer stays in view", () => {
  const answer = `{"a":"${"x".repeat(9000)}","bad":7,"b":"${"y".repeat(9000)}"}`;
  const evidence = { trial: [exchange({ answer })], marks: ['"bad":7'] };
  const text = toTerminal(report([result("a/b", "fail", { evidence })]));
  expect(text).toContain('"bad":7');
  expect(text.length).toBeLessThan(2000);
});

test("250 quiet checks fit a screen, and --verbose lists them", () => {
  const results = Array.from({ length: 250 }, (_, n) =>
    result(`area${n % 8}/c${n}`, n % 5 ? "pass" : "skip"),
  );
  expect(toTerminal(report(results)).split("\n").length).toBeLessThan(32);
  expect(toTerminal(report(results), { verbose: true })).toContain("area1/c249");
});

test("no text reaches the terminal as a control, or runs past 80 columns", () => {
  const texts = fc.oneof(
    fc.string({ unit: "binary", maxLength: 200, size: "max" }),
    fc.lorem({ maxCount: 40 }),
  );
  fc.assert(
    fc.property(texts, fc.boolean(), (hostile, verbose) => {
      const holding = reportHolding(hostile);
      // Text to copy is never wrapped.
      for (const { clause, evidence } of holding.results)
        clause.url = evidence.fixture = evidence.entry = "";
      const text = toTerminal(holding, { verbose });
      expect(text).not.toMatch(CONTROLS);
      expect(text.split("\n").filter((line) => widthOf(line) > 80)).toEqual([]);
    }),
    {
      seed: 7,
      numRuns: 40,
      examples: [
        [HOSTILE, true],
        ["漢字".repeat(90), false],
      ],
    },
  );
  expect(toTerminal(withRepros(reportHolding(HOSTILE)))).not.toMatch(CONTROLS);
});

test("a start failure reads 0 of 1 attempts, with the server's stderr", () => {
  const problem = {
    cause: "The command exited.",
    next: "Run it by hand.",
    stderr: "No module x\n",
  };
  const text = toTerminal(report([], { problem }));
  expect(text).toMatch(/\? No verdict +0 of 1 attempts/);
  expect(text).toContain("stderr  No module x");
  expect(text).not.toContain("✔");
});

test.each([
  [[], undefined, "inconclusive", "No verdict: nothing was judged"],
  [["skip", "inconclusive"], undefined, "inconclusive", "No verdict: nothing was judged"],
  [["pass"], { cause: "", next: "" }, "inconclusive", "No full verdict: the run is incomplete"],
  [["pass", "inconclusive"], undefined, "pass", "No MUST was seen broken; 1 inconclusive"],
  [["pass", "warn"], undefined, "warn", "No MUST was seen broken; 1 warning"],
  [["fail", "fail"], { cause: "", next: "" }, "fail", "2 MUSTs are broken; the run is incomplete"],
])("the headline of %j claims no more than was seen", (verdicts, problem, tone, text) => {
  const results = verdicts.map((verdict, n) => result(`a/${n}`, verdict));
  expect(headlineOf(report(results, { problem }))).toEqual({ tone, text });
});

test("a fleet shows a shared fault once, and a row for each server", () => {
  const down = { cause: "Refused.", next: "Start it." };
  const text = toTerminal(fleetReport({ a: [caseFailure()], b: [caseFailure()], c: down }));
  expect(text.match(/Headline of http/g)).toHaveLength(1);
  expect(text).toContain("Also on b");
  expect(text).toMatch(/\? c .* no verdict/);
  expect(text).toContain("2 MUSTs are broken; no verdict on 1 server");
});

test("a timeline shows events that arrive together as their count", () => {
  const timeline = (label, times) => ({
    label,
    durationMs: 1500,
    events: times.map((at) => ({ at, kind: "event" })),
  });
  const timelines = [timeline("direct", [300, 600, 900]), timeline("proxied", [1500, 1500, 1500])];
  const text = toTerminal(report([], { timelines }));
  expect(text).toMatch(/direct\n +─+●─+●─+●─+\n/);
  expect(text).toMatch(/proxied\n +─+3\n/);
});
