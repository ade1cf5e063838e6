// What must hold of any real client that goes through `record`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { judge } from "../../../src/api/judge.ts";
import { startDemo } from "../../../src/api/demo.ts";
import { bin, root, scratch, witnessListening } from "../command.js";
import { runClient } from "./index.js";

const EVERYTHING = join(root, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

/** Nobody broke a MUST, and the client was really put to the test. */
export async function expectNoAccusation(...files) {
  const reports = await Promise.all(files.map((file) => judge(file)));
  const results = reports.flatMap((report) => report.results);
  const faults = results.filter(({ verdict }) => verdict === "fail");
  expect(faults.map(({ check, message }) => `${check}: ${message}`)).toEqual([]);
  expect(
    results.filter(({ party, verdict }) => party === "client" && verdict === "pass").length,
  ).toBeGreaterThan(3);
  return reports;
}

export function worksThroughRecord(client, revision) {
  test("over HTTP", async () => {
    const demo = await startDemo();
    onTestFinished(() => demo.close());
    const out = join(scratch(), "capture.jsonl");
    const proxy = await witnessListening(["record", "--out", out, demo.url]);
    expect(
      (await runClient(client, proxy.url, "get_order", { order_id: "A-1004" })).text,
    ).toContain("Teapot 🫖");
    expect((await proxy.stop()).stderr).toContain("→ tools/call get_order");
    const [report] = await expectNoAccusation(out);
    expect(report.client.revisions).toContain(revision);
  });

  test.each([
    ["the demo", [bin, "demo", "serve", "--stdio"], "export_orders", {}, "Teapot 🫖"],
    ["server-everything", [EVERYTHING, "stdio"], "echo", { message: "é" }, "Echo: é"],
  ])("on stdio, with %s", async (_, server, tool, args, text) => {
    const folder = scratch();
    const command = [
      process.execPath,
      bin,
      "record",
      "--out",
      join(folder, "capture.jsonl"),
      "--",
      process.execPath,
      ...server,
    ];
    expect((await runClient(client, command, tool, args)).text).toContain(text);
    // A client that probes first starts the server twice, and leaves two captures.
    await expectNoAccusation(...readdirSync(folder).map((name) => join(folder, name)));
  });
}
