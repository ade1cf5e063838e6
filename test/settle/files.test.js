import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { exitCodeOf, readCapture, settle, toHar } from "../../src/index.ts";
import { scratch, witness } from "../support/command.js";
import {
  caseSensitive,
  lowerSession,
  needsHandshake,
  PRICE,
  settled,
  shopCommand,
  skipsInitialized,
  withHeader,
  withIds,
} from "../support/disputes/cases.js";
import { recordedLines, recordedTalk } from "../support/disputes/client.js";
import { startShop } from "../support/disputes/shop-http.js";

async function shopWith(quirk) {
  const shop = await startShop(quirk);
  onTestFinished(shop.close);
  return shop;
}

async function asHar(capture, edit = () => {}) {
  const { entries } = toHar(await readCapture(capture)).log;
  const har = { log: { version: "1.2", creator: { name: "a browser", version: "1" }, entries } };
  edit(entries);
  const path = join(scratch(), "session.har");
  writeFileSync(path, `\uFEFF${JSON.stringify(har, null, 2).replaceAll("\n", "\r\n")}`);
  return path;
}

const everything = (folder) =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join();
const BUY = {
  method: "tools/call",
  params: { name: "buy", arguments: { item: "tea", dryRun: true } },
};
const bought = ({ seen }) => seen.filter(({ body }) => body.includes('"buy"'));

test("the file alone convicts a client that breaks a MUST, and contacts nothing", async () => {
  const shop = await shopWith(needsHandshake);
  const file = await recordedTalk(shop.url, { steps: skipsInitialized });
  shop.seen.length = 0;
  const report = await settle(file, { out: scratch() });
  expect(report.settlement).toMatchObject({
    party: "client",
    replays: 0,
    liveRunWouldAdd: expect.stringContaining("--against"),
  });
  expect(exitCodeOf(report)).toBe(1);
  expect(shop.seen).toEqual([]);
});

test("the file alone names suspects, and convicts nobody on suspicion", async () => {
  const shop = await shopWith(caseSensitive);
  const report = await settle(await recordedTalk(shop.url, { habit: lowerSession }));
  expect(report.settlement.party).toBe("undetermined");
  expect(report.settlement.differences).toContainEqual({
    description: expect.stringContaining("mcp-session-id"),
  });
  expect(exitCodeOf(report)).toBe(3);
});

test("the file alone convicts a server that answers under another id", async () => {
  const file = await recordedLines(shopCommand("numbers-ids"), {
    habit: withIds((id) => (id > 1 ? "2" : id)),
  });
  expect((await settle(file)).results[0]).toMatchObject({
    party: "server",
    check: "jsonrpc/id-echoed",
  });
});

test("a HAR whose exporter respelled the headers is tried in both cases", async () => {
  const shop = await shopWith(caseSensitive);
  const file = await asHar(await recordedTalk(shop.url, { habit: lowerSession }), (entries) => {
    for (const { request } of entries) {
      request.httpVersion = "HTTP/2";
      for (const line of request.headers)
        if (line.name === "mcp-session-id") line.name = "Mcp-Session-Id";
      request.headers.unshift({ name: ":authority", value: "shop.example" });
    }
  });
  const { settlement } = await settle(file, { against: { url: shop.url } });
  expect(settlement).toMatchObject({
    party: "server",
    ruling: expect.stringContaining("takes lower case"),
  });
});

test("a capture that starts mid-session gets the by-hand handshake", async () => {
  const shop = await shopWith(caseSensitive);
  const file = await asHar(await recordedTalk(shop.url, { habit: lowerSession }), (entries) =>
    entries.splice(0, 2),
  );
  const { settlement } = await settle(file, { against: { url: shop.url } });
  expect(settlement).toMatchObject({
    party: "server",
    differences: [{ description: expect.stringContaining("mcp-session-id") }],
  });
});

test("replays go to the named server alone, with the user's credentials and not the file's", async () => {
  const first = await shopWith(caseSensitive);
  const file = await asHar(await recordedTalk(first.url, { habit: lowerSession }), (entries) => {
    const secrets = {
      Authorization: "Bearer recorded-token",
      Cookie: "sid=recorded-cookie",
      "X-Api-Key": "recorded-key",
    };
    for (const { request } of entries)
      request.headers.push(...Object.entries(secrets).map(([name, value]) => ({ name, value })));
  });
  const [recordedId] = first.sessions.keys();
  first.seen.length = 0;
  const second = await shopWith((request) =>
    request.headers.authorization === "Bearer users-token" ? caseSensitive(request) : 401,
  );

  const refused = await settle(file, { against: { url: second.url } });
  expect(refused.problem.next).toContain("--bearer-env");
  const out = scratch();
  const against = { url: second.url, headers: { Authorization: "Bearer users-token" } };
  expect((await settle(file, { against, out })).settlement.party).toBe("server");
  expect(first.seen).toEqual([]);
  expect(JSON.stringify(second.seen)).not.toMatch(new RegExp(`recorded-|REDACTED|${recordedId}`));
  expect(everything(out)).not.toMatch(/recorded-(token|cookie|key)|users-token/);
});

test("a call that may write is never replayed: a harmless request stands in for it", async () => {
  const quirk = ({ message }) => typeof message.id === "string" && 400;
  const steps = (all) => all.toSpliced(2, 0, { message: { jsonrpc: "2.0", id: 7, ...BUY } });
  const { report, shop, out } = await settled({
    quirk,
    client: { ask: BUY, steps, habit: withIds((id) => (id === 2 ? "b" : id)) },
  });
  expect(report.settlement.party).toBe("server");
  expect(bought(shop)).toHaveLength(2);
  expect(report.notes.join()).toContain("--allow-tool buy");
  expect(readFileSync(join(out, "repro.sh"), "utf8")).not.toContain('"buy"');
});

test("--allow-tool lets it be replayed, and never with fewer arguments", async () => {
  const quirk = ({ message, headers }) =>
    message.params?.name === "buy" && headers["transfer-encoding"] && 411;
  const { report, file, against, shop } = await settled({
    quirk,
    client: { ask: BUY, habit: withHeader("Transfer-Encoding", "chunked") },
  });
  expect(report.problem.next).toContain("--allow-tool buy");
  expect(bought(shop)).toHaveLength(1);

  const allowed = await settle(file, { against, allowTools: ["buy"] });
  expect(allowed.settlement.party).toBe("server");
  expect(allowed.calls).toEqual([{ tool: "buy", times: bought(shop).length - 1 }]);
  expect(bought(shop).filter(({ message }) => !message.params.arguments.dryRun)).toEqual([]);
});

test.for([
  [
    "a repeated key",
    '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"buy","name":"price"}}',
  ],
  [
    "a batch",
    '[{"jsonrpc":"2.0","id":2,"method":"ping"},{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"buy"}}]',
  ],
  ["broken JSON", '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"buy"},}'],
  ["an unknown method", '{"jsonrpc":"2.0","id":2,"method":"buy"}'],
])("a write is not replayed when it hides in %s", async ([, body]) => {
  const { shop } = await settled({
    quirk: (request) => request.body.includes('"buy"') && 400,
    client: { habit: (step) => step.index === 2 && (step.body = body) },
  });
  expect(bought(shop)).toHaveLength(1);
});

test("the command writes the report and the bundle, and exits 1", async () => {
  const shop = await shopWith(caseSensitive);
  const file = await recordedTalk(shop.url, { ask: PRICE, habit: lowerSession });
  const out = join(scratch(), "new/bundle");
  const { code, stdout } = await witness([
    "settle",
    "--format",
    "json",
    "--out",
    out,
    file,
    "--against",
    shop.url,
  ]);
  const { format, settlement, results } = JSON.parse(stdout);
  expect({ code, format, party: settlement.party }).toEqual({
    code: 1,
    format: 1,
    party: "server",
  });
  expect(results[0].clause).toMatchObject({
    level: "MUST",
    url: expect.stringContaining("rfc9110#section-5.1"),
  });
  expect(settlement.ledgerEntry).toContain('name: "shop"');
  expect(readdirSync(out)).toEqual([
    "case-1.http",
    "case-1.jq",
    "clause.txt",
    "exchanges.txt",
    "frames.jsonl",
    "ledger.yaml",
    "report.json",
    "repro.sh",
    "ticket.txt",
  ]);
  expect(readFileSync(join(out, "ticket.txt"), "utf8")).toContain("RFC 9110 §5.1, June 2022");
  expect(
    (await settle(join(out, "frames.jsonl"), { against: { url: shop.url } })).settlement.party,
  ).toBe("server");
});

test("the command says what is wrong with its input", async () => {
  const shop = await shopWith(caseSensitive);
  const file = await recordedTalk(shop.url, { habit: lowerSession });
  const other = await asHar(file, (entries) => entries.splice(0));
  shop.close();
  for (const [args, code, said] of [
    [[`${file}.gone`], 2, "no such file"],
    [[file, "--", ...shopCommand()], 2, "over HTTP"],
    [[file, "--upstream", shop.url], 2, "--against"],
    [[file, "--out", join(file, "bundle")], 2, "Cannot write"],
    [[file, "--against", shop.url], 3, "refused the connection"],
    [[other], 3, "no MCP traffic here"],
  ]) {
    const ended = await witness(["settle", ...args]);
    expect([ended.code, (ended.stdout + ended.stderr).replace(/\s+/g, " ")]).toEqual([
      code,
      expect.stringContaining(said),
    ]);
  }
});

test("a command that runs only once at a time is replayed so", async () => {
  const command = [...shopCommand("dies-of-string-id"), join(scratch(), "lock")];
  const file = await recordedLines(command, { habit: withIds((id) => (id > 1 ? "b7" : id)) });
  const { settlement } = await settle(file, { against: { command } });
  expect(settlement).toMatchObject({
    party: "server",
    differences: [{ description: "the request id is a string, not a number" }],
  });
});
