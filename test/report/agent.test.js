import { expect, onTestFinished, test } from "vitest";
import { startDemo } from "../../src/api/demo.ts";
import { toAgent } from "../../src/report/agent.ts";
import { wordsOf } from "../../src/words.ts";
import { witness } from "../support/command.js";
import { HOSTILE, report, reportHolding, result } from "../support/reports.js";

test("the recheck command fails while the fault is there, and passes once it is mended", async () => {
  const [faulty, mended] = [
    await startDemo({ faults: ["http/header-name-case"] }),
    await startDemo(),
  ];
  onTestFinished(() => Promise.all([faulty.close(), mended.close()]));
  const args = ["--format", "agent", "--no-calls", "--only", "http/header-name-case"];
  const { stdout } = await witness(["check", ...args, faulty.url]);
  const words = wordsOf(/^Recheck: mcp-witness (.*)$/m.exec(stdout)[1]);
  expect(words).toContain("--no-calls");
  expect((await witness(words)).code).toBe(1);
  expect((await witness(words.with(-1, mended.url))).code).toBe(0);
});

test("hundreds of faults fit a few kilobytes, the gravest first, and passes take no room", () => {
  const many = Array.from({ length: 300 }, (_, n) => result(`a/${n}`, n % 2 ? "warn" : "pass"));
  const text = toAgent(report([...many, result("z/last", "fail")]));
  expect(text.length).toBeLessThan(7000);
  expect(text.match(/^## \S+ \S+/m)[0]).toBe("## fail z/last:");
  expect(text).toContain("--only a/1 --fail-on warn");
  expect(text).toMatch(/Left out: \d+ more items/);
  expect(text).not.toContain("a/0");
});

test("a peer's text cannot start a line of its own", () => {
  const lines = toAgent(reportHolding(HOSTILE)).split("\n");
  expect(lines.filter((line) => /^# next|^::error|\p{Cc}/u.test(line))).toEqual([]);
});
