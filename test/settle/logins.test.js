// Failed logins, from the traffic to the ruling, through the recorder and as a HAR file.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { settle } from "../../src/settle/settle.ts";
import { scratch } from "../support/command.js";
import { LOGIN_DISPUTES } from "../support/disputes/logins.js";
import { harLog } from "../support/har-log.js";
import { useWithLogin } from "../support/oauth-client.js";
import { startProtected } from "../support/protected.js";

const tryIt = (...args) =>
  useWithLogin(...args).then(
    () => true,
    () => false,
  );

async function recorded(url, quirks) {
  const file = join(scratch(), "login.jsonl");
  const proxy = await recordHttp({ url }, { out: file });
  const worked = await tryIt(proxy.url, quirks);
  await proxy.close();
  return { file, worked };
}

async function har(url, quirks, keeps) {
  const file = join(scratch(), "login.har");
  const log = harLog(keeps);
  const worked = await tryIt(url, quirks, { send: log.send });
  writeFileSync(file, log.text());
  return { file, worked };
}

const serve = ({ issuer, resource, layers } = {}) =>
  startProtected({ clientDocument: undefined, ...issuer }, { resource, layers: layers?.() });

const partyIn = ({ settlement: { party, component } }) =>
  component ? `${party}/${component}` : party;
const stopIn = ({ findings = [] }) => findings.find(({ id }) => id === "login-stopped");

describe.for(Object.entries({ recorded, har }))("%s", ([kind, capture]) => {
  const disputes = Object.entries(LOGIN_DISPUTES).filter(([, { only = kind }]) => only === kind);

  test.for(disputes)("%s", async ([, dispute]) => {
    const { file, worked } = await capture((await serve(dispute)).url, dispute.quirks);
    expect(worked).toBe(false);
    const out = join(scratch(), "bundle");
    const report = await settle(file, { out });
    const { ruling, failure } = report.settlement;
    expect([partyIn(report), failure?.kind], ruling).toEqual([dispute.party, "login"]);
    expect(ruling).toMatch(dispute.says);
    expect(readFileSync(join(out, "exchanges.txt"), "utf8")).toContain("/.well-known/");
    if (dispute.repro) expect(existsSync(join(out, "repro.sh"))).toBe(true);
  });

  test("a login that works is no dispute", async () => {
    const { file, worked } = await capture((await serve()).url, []);
    expect(worked).toBe(true);
    const { settlement } = await settle(file);
    expect(settlement.party, settlement.ruling).toBe("none");
    expect(stopIn(await judge(file))).toBeUndefined();
  });
});

test("judge says where the login stopped, and whose fault that is", async () => {
  const dispute = LOGIN_DISPUTES["a token request refused for the server's own resource"];
  const { file } = await recorded((await serve(dispute)).url);
  expect(stopIn(await judge(file))).toMatchObject({
    message: expect.stringMatching(/token request.*invalid_target/),
    pointsAt: expect.stringMatching(/^the server's authorization server/),
  });
});

test("judge compares a verifier that the file still has", async () => {
  const { file } = await har((await serve()).url, ["new-verifier"]);
  expect(stopIn(await judge(file)).pointsAt).toMatch(/^the client.*does not fit/);
});

test("a file without Authorization headers convicts no one of a refused token", async () => {
  const { url } = await serve({ resource: { introspect: () => undefined } });
  const { file } = await har(url, [], ({ name }) => name !== "authorization");
  expect(partyIn(await settle(file))).toBe("undetermined");
});

test("the bundle of a login holds none of its secrets, and settles alike", async () => {
  const issuer = { authMethods: ["client_secret_post"] };
  const { url } = await serve({ issuer, resource: { introspect: () => undefined } });
  const { file } = await har(url, []);
  const named = /(?:_token|_secret|code_verifier|[?&]code)(?:=|\\":\\")([\w-]{20,})/g;
  const secrets = [...readFileSync(file, "utf8").matchAll(named)].map(([, secret]) => secret);
  expect(new Set(secrets).size).toBeGreaterThan(4);
  const out = join(scratch(), "bundle");
  await settle(file, { out });
  const written = readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  expect(secrets.filter((secret) => written.join().includes(secret))).toEqual([]);
  expect(partyIn(await settle(join(out, "frames.jsonl")))).toBe("server");
});
