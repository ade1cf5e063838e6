import { describe, expect, test } from "vitest";
import { scratch, witness } from "../support/command.js";

const run = (...args) =>
  witness(args, { env: { XDG_CACHE_HOME: scratch(), MCP_WITNESS_SPEC_DIR: "" } });
const json = async (...args) => JSON.parse((await run(...args, "--format", "json")).stdout);

describe("explain", () => {
  test("gives a check's clause as our summary, the fix, and a fault that shows it", async () => {
    const { code, stdout } = await run("explain", "stdio/stdout-only-messages");
    expect(code).toBe(0);
    expect(stdout).toMatch(/MCP 2026-07-28, basic\/transports\/stdio \(MUST\)/);
    expect(stdout).toMatch(/summary/i);
    expect(stdout).toMatch(/Fix +Write logs to stderr/);
    expect(stdout).toMatch(/demo serve .*--fault stdio\/stdout-only-messages/);
  });

  test("follows --revision", async () => {
    const { check } = await json("explain", "jsonrpc/id-echoed", "--revision", "2024-11-05");
    expect(check.clause.url).toMatch(/2024-11-05\/basic\/messages#responses$/);
    const { code, stderr } = await run(
      "explain",
      "jsonrpc/result-type",
      "--revision",
      "2025-06-18",
    );
    expect([code, stderr]).toEqual([2, expect.stringMatching(/does not apply to 2025-06-18/)]);
  });

  test("says of a clause why it has no check", async () => {
    expect((await run("explain", "http.binds-loopback")).stdout).toMatch(
      /Not seen\. We contact only/,
    );
  });

  test("suggests what a mistyped id may have meant", async () => {
    const { code, stderr } = await run("explain", "jsonrpc/id_echoed");
    expect([code, stderr]).toEqual([2, expect.stringMatching(/Did you mean .*jsonrpc\/id-echoed/)]);
  });

  test("refuses a --spec-dir that holds no documents", async () => {
    const { code, stderr } = await run("explain", "jsonrpc/id-echoed", "--spec-dir", scratch());
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/holds no copy of the specification/),
    ]);
  });
});

describe("list", () => {
  test("narrows by area, party and revision", async () => {
    const { checks } = await json(
      "list",
      "jsonrpc",
      "--party",
      "server",
      "--revision",
      "2025-06-18",
    );
    const ids = checks.map(({ id }) => id);
    expect(ids).toContain("jsonrpc/envelope");
    expect(ids).not.toContain("jsonrpc/result-type");
    expect(ids.filter((id) => !id.startsWith("jsonrpc/"))).toEqual([]);
  });

  test("names the areas when given one that does not exist", async () => {
    const { code, stderr } = await run("list", "nothing");
    expect([code, stderr]).toEqual([2, expect.stringMatching(/Give one of .*jsonrpc/)]);
  });

  test("--coverage counts what it lists", async () => {
    const { counts, clauses } = await json("list", "--coverage", "--revision", "2025-11-25");
    const musts = clauses.filter(({ level }) => level === "MUST");
    const checked = musts.filter(({ checks }) => checks.length > 0).length;
    expect(counts[0]).toMatchObject({ level: "MUST", clauses: musts.length, checked });
    expect(counts[0].unseen + counts[0].open).toBe(musts.length - checked);
  });

  test.each([[[]], [["--coverage"]]])("%j fits 80 columns", async (flags) => {
    const lines = (await run("list", ...flags)).stdout.split("\n");
    expect(lines.length).toBeGreaterThan(100);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
  });
});
