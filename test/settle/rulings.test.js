import { expect, test } from "vitest";
import { exitCodeOf, settle } from "../../src/index.ts";
import {
  both,
  caseSensitive,
  every,
  lowerSession,
  needsHandshake,
  PRICE,
  settled,
  skipsInitialized,
  withHeader,
  withIds,
  without,
} from "../support/disputes/cases.js";
import { recorded, recordedTalk, talk } from "../support/disputes/client.js";
import { startShop } from "../support/disputes/shop-http.js";
import { failure, isModern, respond } from "../support/disputes/shop.js";
import { fileOf, jsonLines } from "../support/captures.js";
import { Traffic } from "../support/traffic.js";

const PAGE = { status: 500, html: "<h1>Oops</h1>" };
const ruled = async (...dispute) => {
  const { report } = await settled(...dispute);
  return { ...report.settlement, exit: exitCodeOf(report), report };
};
const described = ({ differences }) => differences.map(({ description }) => description);
const often = (count) => (all) => [
  ...all,
  ...Array.from({ length: count }, (_, at) => ({ message: { ...all[2].message, id: 3 + at } })),
];

test("a session that works is no dispute, nor is a tool's own error", async () => {
  const ask = { method: "tools/call", params: { name: "price", arguments: { item: "air" } } };
  expect(await ruled({ client: { ask } })).toMatchObject({ party: "none", replays: 0, exit: 0 });
});

test("a probe that a legacy server ignores on stdio is no dispute", async () => {
  const probe = {
    message: { jsonrpc: "2.0", id: "probe", method: "server/discover" },
    unanswered: true,
  };
  const ruling = await ruled({
    stdio: true,
    quirk: "legacy-only",
    client: { steps: (all) => [probe, ...all] },
  });
  expect(ruling.party).toBe("none");
});

test.for([
  [
    "an origin that the server does not allow",
    ({ headers }) => headers.origin && 403,
    { habit: withHeader("Origin", "https://till.example") },
    /Origin/,
  ],
  [
    "an argument that the server turns down",
    ({ message }) =>
      message.params?.arguments?.limit && { json: failure(message.id, -32602, "Too many") },
    { ask: PRICE },
    /meant for that/,
  ],
  [
    "a session that ends in a pause",
    ({ session, message }) => message.id && Date.now() - session?.lastAt > 900 && 404,
    { habit: (step) => (step.pauseMs = step.index === 2 ? 1200 : 0) },
    /may end a session/,
  ],
  ["a server of the other era", ({ message }) => !isModern(message) && 400, {}, /both eras/],
])("nobody is at fault for %s", async ([, quirk, client, reason]) => {
  expect(await ruled({ quirk, client })).toMatchObject({
    party: "none",
    ruling: expect.stringMatching(reason),
    exit: 0,
  });
});

test("where the documents are silent, it says so", async () => {
  const habit = (step) => (step.writes = [`${JSON.stringify(step.message)}\r\n`]);
  const ruling = await ruled({ stdio: true, quirk: "no-crlf", client: { habit } });
  expect(ruling).toMatchObject({
    party: "undetermined",
    ruling: expect.stringContaining("silent"),
    exit: 3,
  });
  expect(described(ruling)).toEqual(['lines end in "\\r\\n"']);
});

test("a refusal that breaks only a SHOULD is the server's, as a warning", async () => {
  const ruling = await ruled({
    quirk: ({ headers }) => headers["x-till"] && 400,
    client: { habit: withHeader("X-Till", "7") },
  });
  expect(ruling).toMatchObject({ party: "server", exit: 0 });
  expect(ruling.report.results).toMatchObject([{ check: "http/unknown-header", verdict: "warn" }]);
});

test("a MUST that the client breaks to no effect does not clear the server", async () => {
  const ruling = await ruled({
    quirk: caseSensitive,
    client: { habit: both(lowerSession, without("MCP-Protocol-Version")) },
  });
  expect(ruling).toMatchObject({ party: "server", alsoAtFault: undefined });
  expect(ruling.report.notes.join()).toContain("client/version-header (client)");
});

test("one fault that several headers trip is one difference", async () => {
  const quirk = ({ names }) =>
    names.some((name) => /^(mcp-|accept$|content-type)/.test(name)) && 400;
  const habit = (step) =>
    (step.headers = Object.fromEntries(
      Object.entries(step.headers).map(([name, value]) => [name.toLowerCase(), value]),
    ));
  const ruling = await ruled({ quirk, client: { habit } });
  expect(ruling.differences).toHaveLength(1);
  expect(ruling.ruling).toMatch(/The same fault shows.*own session works/);
});

test("a header that the server needs of everyone goes into the control", async () => {
  const quirk = (request) => (request.headers["x-tenant"] ? caseSensitive(request) : 400);
  const ruling = await ruled({
    quirk,
    client: { habit: both(lowerSession, withHeader("X-Tenant", "a")) },
  });
  expect(described(ruling)).toEqual([expect.stringContaining("mcp-session-id")]);
});

test("a flaky failure is reduced with repeats, and counted", async () => {
  const quirk = every(
    3,
    ({ message }) => typeof message.id === "string" && message.method !== "initialize" && PAGE,
  );
  const ruling = await ruled({
    quirk,
    client: { steps: often(2), habit: withIds((id) => `t${id}`) },
  });
  expect(ruling.party).toBe("server");
  expect(described(ruling)).toEqual([expect.stringContaining("is a string")]);
  expect(ruling.attempts.made).toBeGreaterThanOrEqual(20);
  expect(ruling.attempts.failed / ruling.attempts.made).toBeCloseTo(1 / 3, 0.7);
});

test("a failure that strikes everyone now and then is not laid on a difference", async () => {
  const quirk = every(4, ({ message }) => message.method === "tools/list" && PAGE);
  const ruling = await ruled({ quirk, client: { steps: often(3), habit: lowerSession } });
  expect(ruling.party, ruling.ruling).toBe("server");
  expect(described(ruling).join()).not.toMatch(/header|id|keys/);
  expect(ruling.attempts.failed).toBeLessThan(ruling.attempts.made);
});

test("a failure that does not reproduce is said not to", async () => {
  const { file, mend } = await settled({ quirk: caseSensitive, client: { habit: lowerSession } });
  const report = await settle(file, { against: mend(), repeat: 7 });
  expect(report.settlement).toMatchObject({
    party: "undetermined",
    attempts: { made: 7, failed: 0 },
  });
  expect(report.settlement.ruling).toContain("does not reproduce");
  expect(exitCodeOf(report)).toBe(3);
});

test("a refusal of the by-hand exchange too convicts nobody", async () => {
  const ruling = await ruled({ quirk: ({ session }) => session && 400, client: {} });
  expect(ruling).toMatchObject({ party: "undetermined", exit: 3 });
  expect(ruling.report.problem.next).toContain("--upstream");
});

test("a server that the client's session brings down is at fault", async () => {
  let armed = false;
  const shop = await startShop(
    ({ message }) => typeof message.id === "string" && (armed ? "die" : "cut"),
  );
  const file = await recordedTalk(shop.url, { habit: withIds((id) => `t${id}`) });
  armed = true;
  const { settlement } = await settle(file, { against: { url: shop.url } });
  expect(settlement).toMatchObject({
    party: "server",
    ruling: expect.stringContaining("stops listening"),
  });
});

test.for([
  [400, "server"],
  [404, "client"],
])(
  "a session that the server forgot, and answers with %i, is on the %s",
  async ([status, party]) => {
    const shop = await startShop(
      ({ headers, session }) => headers["mcp-session-id"] && !session && status,
    );
    const habit = ({ index }) => index === 2 && shop.sessions.clear();
    const file = await recordedTalk(shop.url, { habit, steps: often(3) });
    const { settlement } = await settle(file, { against: { url: shop.url }, repeat: 3 }).finally(
      shop.close,
    );
    expect(settlement.party, settlement.ruling).toBe(party);
  },
);

test("of interleaved sessions, only the one that fails is replayed", async () => {
  const shop = await startShop(needsHandshake);
  const file = await recorded(shop.url, (url) =>
    Promise.all([talk(url), talk(url, { steps: skipsInitialized }), talk(url)]),
  );
  const { settlement } = await settle(file, { against: { url: shop.url } }).finally(shop.close);
  expect(settlement.party).toBe("client");
  expect(described(settlement)).toEqual([
    "notifications/initialized is not sent before tools/list",
  ]);
});

test("a method that is merely unknown gives way to a graver failure, unless it is asked for", async () => {
  const steps = (all) =>
    all.toSpliced(2, 0, { message: { jsonrpc: "2.0", id: 9, method: "prompts/list" } });
  const quirk = ({ message }) => message.method === "tools/list" && PAGE;
  const { report, file, against } = await settled({ quirk, client: { steps } });
  expect(report.settlement.ruling).toContain("tools/list (exchange 4)");
  expect(report.notes.join()).toContain("3 (prompts/list)");
  expect((await settle(file, { against, exchange: 3 })).settlement.party).toBe("client");
});

test.for([
  ["a web page", { Origin: "https://till.example" }, "server"],
  ["any other client", {}, "client"],
])("where CORS hides the session id and %s sends none", async ([, headers, party]) => {
  const issued = { "Mcp-Session-Id": "4f1c2a9e7b3d4c58", "Access-Control-Allow-Origin": "*" };
  const quirk = ({ message, headers }) =>
    message.method === "initialize"
      ? { json: respond(message), headers: issued }
      : { status: headers["mcp-session-id"] ? 202 : 400 };
  const habit = both(without("Mcp-Session-Id"), (step) => Object.assign(step.headers, headers));
  const ruling = await ruled({ quirk, client: { habit } });
  expect(ruling.party, ruling.ruling + ruling.report.notes).toBe(party);
});

test.for([
  [429, "advisory"],
  [502, "warn"],
  [400, "fail"],
])("a proxy that answers %i by itself", async ([status, verdict]) => {
  const captureOf = (name, play) => {
    const traffic = new Traffic();
    play(traffic.http());
    return fileOf(jsonLines([traffic.header, ...traffic.frames]), name);
  };
  const upstream = captureOf("behind.jsonl", () => {});
  const file = captureOf("front.jsonl", (session) =>
    session.post(session.request("tools/list"), { status }),
  );
  const { results } = await settle(file, { upstream });
  expect(results.find(({ check }) => check === "settle/messages-relayed").verdict).toBe(verdict);
});
