// The checks that `check` runs as experiments judge recorded traffic too.
import { expect, test } from "vitest";
import { META } from "../../src/spec/names.ts";
import { readCapture } from "../../src/capture/open.ts";
import { Judge } from "../../src/engine/judge/engine.ts";
import { join } from "node:path";
import { scratch } from "../support/command.js";
import { checkDemo } from "../support/demo.js";
import { Traffic } from "../support/traffic.js";
import { obligationRules } from "./sets.js";

const rule = (id) => obligationRules.find((one) => one.id === id);

async function offline(faults) {
  const capture = join(scratch(), "capture.jsonl");
  await checkDemo("http", { faults }, { quick: true, capture });
  const { header, frames } = await readCapture(capture);
  const judge = new Judge(header, { rules: obligationRules });
  for (const frame of frames) judge.push(frame);
  return judge.finish();
}

test("they stay quiet on the capture of a clean server", async () => {
  const results = await offline([]);
  expect(results.filter(({ attempts }) => attempts.failed > 0)).toEqual([]);
  expect(results.filter(({ verdict }) => verdict === "pass").length).toBeGreaterThan(8);
});

test.for([
  "meta/missing-field",
  "lifecycle/ping",
  "headers/mismatch-refused",
  "headers/missing-refused",
  "headers/param-mismatch-refused",
  "headers/param-missing-refused",
  "http/notification-202",
  "http/get-stream",
  "sessions/ended-gets-404",
])("%s fails on the capture of its fault", async (id) => {
  const failed = (await offline([id])).filter(({ verdict }) => verdict === "fail");
  expect(failed.map(({ check }) => check)).toContain(id);
});

const refusal = (code, data) => ({ error: { code, message: "No.", data } });

test.for([
  [404, "pass"],
  [200, "fail"],
])("-32601 with status %i is a %s in the modern era", ([status, verdict]) => {
  const traffic = new Traffic();
  traffic.http("2026-07-28").ask("x/y", {}, refusal(-32601), { status });
  expect(traffic.verdict(rule("jsonrpc/unknown-method"))).toBe(verdict);
});

test.for([
  [{ supported: ["2025-11-25"], requested: "2026-07-28" }, "pass"],
  [{ requested: "2026-07-28" }, "fail"],
])("-32022 with %j is a %s", ([data, verdict]) => {
  const traffic = new Traffic();
  traffic.http("2026-07-28").ask("tools/list", {}, refusal(-32022, data), { status: 400 });
  expect(traffic.verdict(rule("versioning/unknown-version"))).toBe(verdict);
});

test("a server that shows no sign of the modern era owes it nothing", () => {
  const traffic = new Traffic();
  const session = traffic.http("2026-07-28", { handshake: false });
  session.ask("server/discover", {}, refusal(-32601), { status: 200 });
  expect(traffic.breaches(obligationRules)).toEqual([]);
});

test("a request with two faults has no one right answer", () => {
  const traffic = new Traffic();
  const params = { _meta: { [META.clientCapabilities]: undefined } };
  const options = { status: 400, headers: { "Mcp-Method": "other" } };
  traffic.http("2026-07-28").ask("tools/list", params, refusal(-32602), options);
  expect(traffic.breaches(obligationRules)).toEqual([]);
});
