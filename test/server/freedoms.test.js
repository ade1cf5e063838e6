import { expect, onTestFinished, test } from "vitest";
import { CHECKS } from "../../src/experiments/catalogue.ts";
import { startDemo } from "../../src/server/demo/demo.ts";
import { META } from "../../src/spec/names.ts";
import { FAULTS } from "../../src/server/demo/faults/index.ts";
import { FREEDOMS } from "../../src/server/demo/freedoms/index.ts";
import { ALWAYS_USED, NEVER_SEEN } from "../../src/server/demo/freedoms/unswitched.ts";
import { CLAUSES } from "../../src/spec/clauses/index.ts";

const permissions = CLAUSES.filter(
  ({ binds, sources }) =>
    ["server", "both"].includes(binds) && Object.values(sources).some((s) => s.level === "MAY"),
).map(({ id }) => id);
const unswitched = [...ALWAYS_USED, ...Object.keys(NEVER_SEEN)];

test("every check of a server has a fault that trips it", () => {
  const tripped = new Set(FAULTS.flatMap(({ trips }) => trips));
  const ours = CHECKS.filter(({ party }) => party !== "client").map(({ id }) => id);
  expect(ours.filter((id) => !tripped.has(id))).toEqual([]);
  expect([...tripped].filter((id) => !ours.includes(id))).toEqual([]);
});

test("all that a server is permitted to do has a freedom, or a reason to have none", () => {
  const switched = FREEDOMS.flatMap(({ permittedBy = [] }) => permittedBy.map(({ id }) => id));
  expect(permissions.filter((id) => ![...switched, ...unswitched].includes(id))).toEqual([]);
});

test("no reason is kept for a clause that is no permission", () => {
  expect(unswitched.filter((id) => !permissions.includes(id))).toEqual([]);
});

test.for([[FAULTS], [FREEDOMS]])("names are distinct (%#)", ([switches]) => {
  const names = switches.map(({ name }) => name);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

// A freedom that respells bytes would pass every check if its pattern stopped matching.
test.for([
  ["sse/comments", /^: a comment\n\n:\ndata/],
  ["sse/crlf", /\}\r\n\r\n$/],
  ["sse/cr", /\}\r\r$/],
  ["sse/bom", /^\uFEFFdata/],
  ["sse/no-space", /^data:\{/],
  ["sse/several-data-lines", /^data: \{\ndata\ndata: "/],
  ["sse/named-events", /\}\nevent: message\n\n/],
  ["sse/unknown-fields", /^trace: 7\ndata/],
  ["sse/retry", /^retry: 100\n\n/],
  ["sse/blank-lines", /\n{4}$/],
  ["json/whitespace", /"jsonrpc" :\t"2.0"/],
  ["json/pretty", /\{\ndata: +"jsonrpc"/],
  ["json/member-order", /"jsonrpc":"2.0"\}/],
  ["json/escapes", /"\\u006dethod":"notifications\\\/progress"/],
  ["json/number-spelling", /"progress":1\.0,"total":5e0/],
  ["progress/fractions", /"progress":0\.125\}/],
  ["jsonrpc/vendor-meta", /com\.example-shop/],
  ["jsonrpc/own-members", /servedBy/],
])("%s shows on the wire", async ([name, pattern]) => {
  const demo = await startDemo({ freedoms: [name] });
  onTestFinished(() => demo.close());
  const _meta = { [META.version]: "2026-07-28", [META.clientCapabilities]: {}, progressToken: 1 };
  const params = { name: "export_orders", _meta };
  const answer = await fetch(demo.url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": params.name,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  expect(Buffer.from(await answer.arrayBuffer()).toString()).toMatch(pattern);
});
