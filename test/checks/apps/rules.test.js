import { expect, test } from "vitest";
import { area } from "../../../src/checks/apps/index.ts";
import { APP_TYPE, APPS, SHOWS_APPS } from "../../../src/checks/apps/links.ts";
import { notification, Traffic } from "../../support/traffic.js";

const uri = "ui://shop/board";
const PAGE = "<!doctype html><title>Board</title>";
const link = { ui: { resourceUri: uri } };

/** A host lists one tool, reads its app and calls it. Each part can be changed. */
function reported({ _meta = link, contents, read, content, client = SHOWS_APPS }, revision) {
  const traffic = new Traffic();
  const session = traffic.http(revision, { client });
  const tool = { name: "board", inputSchema: { type: "object" }, _meta };
  session.ask("tools/list", {}, { result: { tools: [tool] } });
  const whole = { uri, mimeType: APP_TYPE, text: PAGE, ...contents };
  session.ask("resources/read", { uri }, read ?? { result: { contents: [whole] } });
  const result = { content: content ?? [{ type: "text", text: "Two orders." }] };
  session.ask("tools/call", { name: "board", arguments: {} }, { result });
  return traffic.breaches(area.checks).map(({ verdict, check }) => `${verdict} ${check}`);
}

const policy = (ui) => ({ contents: { _meta: { ui } } });
const error = (code) => ({ read: { error: { code, message: "No." } } });

const CASES = [
  ["a clean app", {}],
  ["both keys, with one URI", { _meta: { ...link, "ui/resourceUri": uri } }],
  [
    "both keys, with two",
    { _meta: { ...link, "ui/resourceUri": `${uri}2` } },
    "advisory apps/tool-link",
  ],
  ["a link that is a number", { _meta: { ui: { resourceUri: 7 } } }, "fail apps/tool-link"],
  ["_meta.ui as the URI itself", { _meta: { ui: uri } }, "warn apps/tool-link"],
  [
    "an unknown caller",
    { _meta: { ui: { ...link.ui, visibility: ["user"] } } },
    "warn apps/visibility",
  ],
  ["no caller", { _meta: { ui: { ...link.ui, visibility: [] } } }, "advisory apps/visibility"],
  ["not found", error(-32002), "fail apps/resource-exists"],
  ["no resources at all", error(-32601), "fail apps/resource-exists"],
  ["an internal error", error(-32603), "warn apps/resource-exists"],
  ["empty contents", { read: { result: { contents: [] } } }, "fail apps/resource-exists"],
  ["no type", { contents: { mimeType: undefined } }, "fail apps/resource-type"],
  [
    "a space in the type",
    { contents: { mimeType: "text/html; profile=mcp-app" } },
    "warn apps/resource-type",
  ],
  ["neither text nor blob", { contents: { text: undefined } }, "fail apps/resource-content"],
  ["an empty page", { contents: { text: "" } }, "fail apps/resource-content"],
  ["a fragment", { contents: { text: "<div>Board</div>" } }, "warn apps/resource-content"],
  ["sources without a host", policy({ csp: { resourceDomains: ["blob:", "cdn.test"], later: 1 } })],
  [
    "one origin for a list",
    policy({ csp: { connectDomains: "https://a.test" } }),
    "warn apps/policy",
  ],
  [
    "a second directive",
    policy({ csp: { frameDomains: ["a.test;script-src"] } }),
    "warn apps/policy",
  ],
  ["snake case", policy({ csp: { connect_domains: [] } }), "warn apps/policy"],
  ["true for a permission", policy({ permissions: { camera: true } }), "warn apps/policy"],
  ["a list of permissions", policy({ permissions: ["camera"] }), "warn apps/policy"],
  ["blank text", { content: [{ type: "text", text: " " }] }, "fail apps/content-kept"],
  ["an image", { content: [{ type: "image", data: "", mimeType: "image/png" }] }],
  [
    "no content for the app alone",
    { _meta: { ui: { ...link.ui, visibility: ["app"] } }, content: [] },
  ],
  ["no content for a plain client", { client: {}, content: [] }, "warn apps/text-fallback"],
  [
    "a wrong type, where apps were not negotiated",
    { client: {}, contents: { mimeType: "text/html" } },
  ],
  [
    "another product's ui:// resource",
    { _meta: { "openai/outputTemplate": uri }, contents: { mimeType: "text/html+skybridge" } },
  ],
  [
    "a host with no types",
    { client: { extensions: { [APPS]: {} } } },
    "fail client/apps-mime-types",
  ],
];

test.each(CASES)("%s", (_, parts, ...expected) => {
  for (const revision of ["2025-11-25", "2026-07-28"]) {
    expect(reported(parts, revision)).toEqual(expected);
  }
});

const list = (session, _meta) => {
  const tools = [{ name: "board", inputSchema: { type: "object" }, _meta }];
  session.ask("tools/list", {}, { result: { tools } });
};
const verdictOf = (traffic, id) => traffic.verdict(area.checks.find((one) => one.id === id));

test.for([
  ["is listed with another app", (s) => list(s, { ui: { resourceUri: `${uri}2` } }), "skip"],
  ["is listed with none", (s) => list(s), "skip"],
  ["may have changed", (s) => s.receive(notification("notifications/tools/list_changed")), "warn"],
])("an app is gone after its tool %s", ([, change, verdict]) => {
  const traffic = new Traffic();
  const session = traffic.stdio("2025-11-25", { client: SHOWS_APPS });
  list(session, link);
  change(session);
  session.ask("resources/read", { uri }, error(-32002).read);
  expect(verdictOf(traffic, "apps/resource-exists")).toBe(verdict);
});

test("a tool that has lost its app may return no content", () => {
  const traffic = new Traffic();
  const session = traffic.http("2025-11-25", { client: SHOWS_APPS });
  list(session, link);
  list(session);
  session.ask("tools/call", { name: "board", arguments: {} }, { result: { content: [] } });
  expect(verdictOf(traffic, "apps/content-kept")).toBe("skip");
});

test("a tool for the app alone counts as hidden only once a plain client has listed the tools", () => {
  const traffic = new Traffic();
  list(traffic.http("2025-11-25", { client: SHOWS_APPS }), { ui: { visibility: ["app"] } });
  expect(verdictOf(traffic, "apps/capability-checked")).toBe("skip");
  traffic.http("2025-11-25", { client: {} }).ask("tools/list", {}, { result: { tools: [] } });
  expect(verdictOf(traffic, "apps/capability-checked")).toBe("pass");
});
