// What a result says must reach the reader, whichever format they chose.
import { expect, test } from "vitest";
import { FORMATS, renderReport } from "../../src/report/formats.ts";
import { recheckCommand } from "../../src/report/recheck.ts";
import { fleetReport, report, result } from "../support/reports.js";

const launch = (name) =>
  result("launch/command-found", "advisory", {
    evidence: { entry: `"${name}": {\n  "command": "/opt/${name}/node"\n}` },
  });
const fleet = fleetReport({ orders: [launch("orders")], billing: [launch("billing")] });

test.each(FORMATS)("%s prints the mended entry of each server", async (format) => {
  const text = await renderReport(fleet, format);
  expect(text).toContain("/opt/orders/node");
  expect(text).toContain("/opt/billing/node");
});

test.each(FORMATS.flatMap((format) => ["fail", "warn"].map((verdict) => [format, verdict])))(
  "%s names the authorization server behind a %s",
  async (format, verdict) => {
    const text = (component) =>
      renderReport(report([result("auth/pkce", verdict, { component })]), format);
    expect(await text("authorization server")).toContain("authorization server");
    expect(await text(undefined)).not.toContain("authorization server");
  },
);

test.each(["terminal", "markdown", "html"])(
  "%s groups the SDK's faults after the author's own",
  async (format) => {
    const sdk = { package: "kit", version: "1.0", measured: "2026-01-01" };
    const results = [result("a/theirs", "warn", { sdk }), result("b/yours", "advisory")];
    expect(await renderReport(report(results), format)).toMatch(
      /b\/yours[^]*From the SDK \(a bare server on kit 1\.0[^]*a\/theirs/,
    );
  },
);

test("a server from a config is checked again through that config", () => {
  expect(recheckCommand(fleet, fleet.results[0])).toBe(
    "mcp-witness check --only launch/command-found --fail-on advisory --config mcp.json --server orders",
  );
});
