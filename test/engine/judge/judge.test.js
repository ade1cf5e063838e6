import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { judge } from "../../../src/index.ts";
import { reportSchema } from "../../../src/results/report.ts";
import { scratch, witness } from "../../support/command.js";
import { request, result, Traffic } from "../../support/traffic.js";

function saved(text) {
  const path = join(scratch(), "traffic");
  writeFileSync(path, text);
  return path;
}

const linesOf = ({ header, frames }) =>
  [header, ...frames].map((line) => `${JSON.stringify(line)}\n`).join("");
const failures = ({ results }) =>
  results.filter(({ verdict }) => verdict === "fail").map(({ check }) => check);

function forgetful() {
  const traffic = new Traffic();
  const headers = { "Mcp-Session-Id": undefined, Authorization: "Bearer hunter2-hunter2" };
  traffic
    .http()
    .ask("ping", {}, { error: { code: -32000, message: "No session." } }, { status: 400, headers });
  return traffic;
}

it("exits 0 on conforming traffic", async () => {
  const traffic = new Traffic();
  traffic.http().ask("ping");
  const { code, stdout, stderr } = await witness([
    "judge",
    "--format",
    "json",
    saved(linesOf(traffic)),
  ]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(reportSchema.parse(JSON.parse(stdout))).toMatchObject({
    client: { name: "test-client", revisions: ["2025-11-25"] },
    server: { name: "test-server", transport: "http" },
  });
});

it("exits 1 with the party at fault, and without the file's secrets", async () => {
  const { code, stdout } = await witness(["judge", "--format", "json", "-"], {
    input: linesOf(forgetful()),
  });
  expect(code).toBe(1);
  expect(failures(JSON.parse(stdout))).toEqual(["client/session-id-sent"]);
  expect(stdout).not.toContain("hunter2");
});

it("judges one side on request", async () => {
  expect((await witness(["judge", "--party", "server", saved(linesOf(forgetful()))])).code).toBe(0);
});

it("exits 3 with a count when there is no MCP traffic", async () => {
  const traffic = new Traffic();
  for (const type of ["text/html", "image/png", "image/gif"]) {
    traffic.exchange(
      { method: "GET", url: "http://127.0.0.1/" },
      { status: 200, headers: { "Content-Type": type } },
    );
  }
  const { code, stdout } = await witness(["judge", "--format", "json", saved(linesOf(traffic))]);
  expect(code).toBe(3);
  expect(JSON.parse(stdout).problem.cause).toBe(
    "There is no MCP traffic here: the file holds 3 HTTP exchanges (image ×2, HTML ×1).",
  );
});

it("gives no verdict on a revision that it does not know", async () => {
  const traffic = new Traffic();
  traffic
    .http("2025-11-25", { handshake: false })
    .ask("ping", {}, undefined, { headers: { "MCP-Protocol-Version": "2031-01-01" } });
  expect((await judge(traffic)).problem.cause).toBe("No message in the file could be judged.");
});

const INITIALIZE = request(0, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "client", version: "1" },
});

it.each([
  ["is a web page", { headers: { "Content-Type": "text/html" }, body: "<p>Hi" }, "never with a"],
  ["is missing from the file", { how: "unknown" }, "lacks the bodies"],
])("gives the server no pass when its only answer %s", async (_, answer, cause) => {
  const traffic = new Traffic();
  traffic.exchange({ body: INITIALIZE }, { status: 200, ...answer });
  expect((await judge(traffic)).problem.cause).toContain(cause);
  expect((await judge(traffic, { parties: ["client"] })).problem).toBeUndefined();
});

it.each([
  { waitMs: 5000, exit: { code: 0, signal: null }, unread: true },
  { waitMs: 5000, exit: { code: null, signal: "SIGTERM" }, unread: true },
  { waitMs: 1, exit: { code: null, signal: "SIGTERM" }, unread: false },
])("gives no verdict on a message that waits long for its newline: %j", async (row) => {
  const traffic = new Traffic();
  const add = traffic.channel();
  add({ kind: "spawn", command: ["server"] });
  add({ kind: "stdin", text: `${JSON.stringify(INITIALIZE)}\n` });
  const serverInfo = { name: "server", version: "1" };
  const hello = result(0, { protocolVersion: "2025-11-25", capabilities: {}, serverInfo });
  add({ kind: "stdout", text: JSON.stringify(hello) });
  traffic.now += row.waitMs;
  add({ kind: "exit", ...row.exit });
  const report = await judge(traffic);
  expect(/no newline/.test(report.problem?.cause)).toBe(row.unread);
  expect(failures(report)).toEqual([]);
});

it("accuses no one wherever a capture is cut off or begins", async () => {
  const traffic = new Traffic();
  for (const session of [
    traffic.http(),
    traffic.sse(),
    traffic.stdio(),
    traffic.http("2025-03-26", { url: "http://127.0.0.1:1/" }),
  ]) {
    session.ask("ping");
    session.ask("tools/list", {}, { result: { tools: [] } }, { before: [] });
  }
  const { header, frames } = traffic;
  for (let cut = 0; cut < frames.length; cut++) {
    expect(failures(await judge({ header, frames: frames.slice(0, cut) })), `up to ${cut}`).toEqual(
      [],
    );
    expect(failures(await judge({ header, frames: frames.slice(cut) })), `from ${cut}`).toEqual([]);
  }
});

it("warns of a file that ends within a line", async () => {
  const report = await judge(saved(linesOf(forgetful()).slice(0, -9)));
  expect(report.notes.join()).toMatch(/cut/);
  expect(failures(report)).toEqual(["client/session-id-sent"]);
});

it("reads pasted HTTP", async () => {
  const text = `POST /mcp HTTP/1.1
Host: 127.0.0.1:3000
Content-Type: application/json
Accept: application/json

{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}

HTTP/1.1 406 Not Acceptable
Content-Length: 0
`;
  expect(failures(await judge(saved(text)))).toEqual(["client/accept-header"]);
});

it("exits 2 on a file that it cannot read", async () => {
  const { code, stderr } = await witness(["judge", join(scratch(), "missing.har")]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/missing\.har: no such file/);
});
