// Failed logins, from the traffic to the ruling.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { settle } from "../../src/settle/settle.ts";
import { scratch } from "../support/command.js";
import { expectRuling, har, partyIn, recorded, serve } from "../support/disputes/login-files.js";
import { LOGIN_DISPUTES } from "../support/disputes/logins.js";

const stopIn = ({ findings = [] }) => findings.find(({ id }) => id === "login-stopped");

test.for(Object.entries(LOGIN_DISPUTES))("%s", ([, dispute]) => expectRuling(har, dispute));

test.for(Object.entries({ recorded, har }))(
  "a %s login that works is no dispute",
  async ([, capture]) => {
    const { file, worked } = await capture((await serve()).url, []);
    expect(worked).toBe(true);
    const { settlement } = await settle(file);
    expect(settlement.party, settlement.ruling).toBe("none");
    expect(stopIn(await judge(file))).toBeUndefined();
  },
);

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
