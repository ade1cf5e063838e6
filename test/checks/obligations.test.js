// The checks that `check` runs as experiments judge recorded traffic too.
import { expect, test } from "vitest";
import { META } from "../../src/spec/names.ts";
import { readCapture } from "../../src/capture/open.ts";
import { RULES } from "../../src/checks/index.ts";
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

test.for([
  ["a sound request", {}, undefined, "fail"],
  ["one in an unknown version", { "MCP-Protocol-Version": "2099-01-01" }, undefined, "skip"],
  ["one that is cut off", {}, '{"jsonrpc":', "skip"],
])("400 after DELETE for %s", ([, headers, body, verdict]) => {
  const traffic = new Traffic();
  const session = traffic.http();
  session.delete();
  session.post(body ?? session.request("ping"), { status: 400 }, headers);
  expect(traffic.verdict(rule("sessions/ended-gets-404"))).toBe(verdict);
});

test.for([
  [{}, "pass"],
  [{ "Mcp-Session-Id": undefined }, "skip"],
])("400 for an impossible version with the headers %o is a %s", ([more, verdict]) => {
  const traffic = new Traffic();
  const headers = { "MCP-Protocol-Version": "1900-01-01", ...more };
  traffic.http().ask("ping", {}, refusal(-32000), { status: 400, headers });
  expect(traffic.verdict(RULES.find(({ id }) => id === "http/version-header-refused"))).toBe(
    verdict,
  );
});

test("values that another program has blanked out are not judged", () => {
  const traffic = new Traffic({ source: "har" });
  traffic.http("2025-11-25", { sessionId: "<redacted session id>" });
  const headers = { "Mcp-Name": "[REDACTED]" };
  traffic
    .http("2026-07-28")
    .ask("tools/call", { name: "a" }, { result: { content: [] } }, { headers });
  const failed = traffic.breaches().filter((r) => r.verdict === "fail" && r.party === "server");
  expect(failed.map(({ check }) => check)).toEqual([]);
});

test("-32020 for a call without capabilities may be about a header of an unseen tool", () => {
  const traffic = new Traffic();
  const session = traffic.http("2026-07-28");
  const call = session.request("tools/call", { name: "a" });
  delete call.params._meta[META.clientCapabilities];
  session.post(call, { status: 400, body: { jsonrpc: "2.0", id: call.id, ...refusal(-32020) } });
  expect(traffic.verdict(rule("meta/missing-field"))).toBe("skip");
});
