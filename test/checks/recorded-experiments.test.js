// What a live check concludes from one exchange, `judge` concludes from a recording of it.
import { expect, test } from "vitest";
import { META } from "../../src/spec/names.ts";
import { notification, request, result, Traffic } from "../support/traffic.js";

const MODERN = "2026-07-28";
const LISTED = { result: { resultType: "complete", tools: [], ttlMs: 0, cacheScope: "public" } };
const refusal = (code, data) => ({ error: { code, message: "No.", data } });
const meta = (version) => ({ [META.version]: version, [META.clientCapabilities]: {} });
const verdictOf = (traffic, id) => traffic.judge().find(({ check }) => check === id)?.verdict;

/** One modern exchange, with no server/discover before it. */
function alone(answer, { version = MODERN, status, params = { _meta: meta(version) }, ...more }) {
  const { method = "tools/list" } = more;
  const headers = { "MCP-Protocol-Version": version, "Mcp-Method": method, ...more.headers };
  const traffic = new Traffic();
  const body = { jsonrpc: "2.0", id: 1, ...answer };
  traffic.exchange({ headers, body: request(1, method, params) }, { status, body });
  return traffic;
}

const OLD = { version: "1900-01-01" };
const VERSIONS = { supported: [MODERN], requested: OLD.version };
const call = (value) => ({
  method: "tools/call",
  params: { name: "t", arguments: { n: value }, _meta: meta(MODERN) },
  headers: { "Mcp-Name": "t", "Mcp-Param-N": String(value) },
});

test.for([
  ["fail", "versioning/unknown-version", "served", LISTED, OLD],
  ["fail", "versioning/unknown-version", "status 200", refusal(-32022, VERSIONS), OLD],
  ["fail", "versioning/unknown-version", "no list", refusal(-32022, {}), { ...OLD, status: 400 }],
  [
    "pass",
    "versioning/unknown-version",
    "refused",
    refusal(-32022, VERSIONS),
    { ...OLD, status: 400 },
  ],
  ["skip", "versioning/unknown-version", "a later one", LISTED, { version: "2027-03-01" }],
  ["fail", "headers/mismatch-refused", "status 200", refusal(-32020), {}],
  ["skip", "headers/mismatch-refused", "status 400", refusal(-32020), { status: 400 }],
  ["fail", "meta/missing-field", "no _meta", LISTED, { params: {} }],
  [
    "fail",
    "meta/missing-field",
    "version alone",
    LISTED,
    { params: { _meta: { [META.version]: MODERN } } },
  ],
  ["skip", "meta/missing-field", "whole", LISTED, {}],
  ["fail", "client/param-headers", "2^53", LISTED, call(2 ** 53)],
  ["skip", "client/param-headers", "2^53 - 1", LISTED, call(2 ** 53 - 1)],
  ["skip", "client/param-headers", "digits in a string", LISTED, call(String(2 ** 53))],
])("%s for %s: %s", ([verdict, id, , answer, asked]) => {
  expect(verdictOf(alone(answer, asked), id) ?? "skip").toBe(verdict);
});

test.for([
  ["fail", MODERN, { tools: {} }],
  ["warn", "2025-11-25", { tools: {} }],
  ["skip", MODERN, {}],
])("%s for -32601 from tools/list in %s, with %j declared", ([verdict, revision, server]) => {
  const traffic = new Traffic();
  const status = revision === MODERN ? 404 : 200;
  traffic.http(revision, { server }).ask("tools/list", {}, refusal(-32601), { status });
  expect(verdictOf(traffic, "capabilities/tools-implemented")).toBe(verdict);
});

test.for([
  ["fail", "1.0"],
  ["skip", "2025-06-18"],
  ["skip", "2024-10-07"],
])("%s for an initialize that is answered with %s", ([verdict, protocolVersion]) => {
  const traffic = new Traffic();
  const info = { name: "a", version: "1" };
  const asked = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: info };
  const body = result(1, { protocolVersion, capabilities: {}, serverInfo: info });
  traffic.exchange({ body: request(1, "initialize", asked) }, { body });
  expect(verdictOf(traffic, "lifecycle/invented-version")).toBe(verdict);
});

test("a log message on a subscription's stream fails, with no server/discover before it", () => {
  const traffic = new Traffic();
  const _meta = { [META.subscriptionId]: 1 };
  const listen = request(1, "subscriptions/listen", { notifications: {}, _meta: meta(MODERN) });
  const events = [
    notification("notifications/subscriptions/acknowledged", { notifications: {}, _meta }),
    notification("notifications/message", { level: "info", data: "Hello.", _meta }),
  ];
  traffic.exchange({ headers: { "MCP-Protocol-Version": MODERN }, body: listen }, { events });
  expect(verdictOf(traffic, "logging/request-scoped")).toBe("fail");
});
