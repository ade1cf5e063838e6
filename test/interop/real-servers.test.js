// The verdicts on the official servers and SDKs. Each failure is confirmed by its own repro.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { listening, run, scratch } from "../support/command.js";
import { python } from "../support/outside.js";
import { SERVERS } from "../support/servers/index.js";

const SERVED = /^HTTP\/1.1 200[^]*"result"/;
const ORIGIN = { "http/foreign-origin": SERVED };

/** For each server: its revisions, and each failure with what its repro prints. */
const PINNED = [
  ["everything", "stdio", ["2025-11-25"], {}],
  [
    "everything",
    "http",
    ["2025-11-25"],
    { ...ORIGIN, "sessions/ended-gets-404": /^HTTP\/1.1 200[^]*^HTTP\/1.1 400/m },
  ],
  ["everything", "sse", ["2025-11-25"], { "http/foreign-origin": /HTTP\/1.1 202/ }],
  ["filesystem", "stdio", ["2025-11-25"], {}],
  ["memory", "stdio", ["2025-11-25"], {}],
  ["sdk1", "stdio", ["2025-11-25"], {}],
  ["sdk1", "http", ["2025-11-25"], ORIGIN],
  // It looks at the version of a process's first request only.
  [
    "sdk2",
    "stdio",
    ["2025-11-25", "2026-07-28"],
    { "versioning/unknown-version": /^(?![^]*-32022)[^]*"tools":\[[^]*"tools":\[/ },
  ],
  ["sdk2", "http", ["2025-11-25", "2026-07-28"], { ...ORIGIN, "headers/param-characters": SERVED }],
  ["python", "stdio", ["2025-11-25"], {}],
  ["python", "http", ["2025-11-25"], { "jsonrpc/id-echoed": /"id":"server-error"/ }],
];

test.for(PINNED)("%s over %s", async ([name, transport, revisions, failures]) => {
  const folder = scratch();
  const capture = join(scratch(), "capture.jsonl");
  const env = { CALL_LOG: join(scratch(), "calls"), MEMORY_FILE_PATH: join(folder, "memory") };
  const command = SERVERS[name](name === "filesystem" ? folder : transport, python);
  const target =
    transport === "stdio"
      ? { command, env }
      : { url: (await listening(command[0], command.slice(1), { env })).url };
  const report = await check(target, { capture });

  expect(report.problem).toBeUndefined();
  expect(report.server).toMatchObject({ revisions, transport });
  const failed = report.results.filter(({ verdict }) => verdict === "fail");
  expect(failed.map(({ check }) => check)).toEqual(Object.keys(failures).sort());
  for (const { check, evidence } of failed) {
    const { stdout } = await run("sh", ["-c", evidence.repro], { env });
    expect(stdout, check).toMatch(failures[check]);
  }

  // No tool that may write was called, by the server's own account and by the wire's.
  expect(readdirSync(folder)).toEqual([]);
  if (existsSync(env.CALL_LOG)) expect(readFileSync(env.CALL_LOG, "utf8")).not.toContain("erase");
  const sent = readFileSync(capture, "utf8")
    .split("\n")
    .filter((line) => /"kind":"(request|stdin)"/.test(line) && line.includes("tools/call"));
  expect(sent.length).toBeGreaterThan(0);
  expect(
    sent.filter((line) =>
      /"name\\":\\"(erase|write|edit|move|create|delete|add|toggle|gzip)/.test(line),
    ),
  ).toEqual([]);
});
