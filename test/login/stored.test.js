import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { HttpLink } from "../../src/client/http.ts";
import { loginPath } from "../../src/login/place.ts";
import { storedLogin } from "../../src/login/stored.ts";
import { header } from "../../src/wire/headers.ts";
import { bin, root, scratch, start, witness, witnessListening } from "../support/command.js";
import { resultOf, verdicts } from "../support/demo.js";
import { expire, FOLLOW, logIn, newState } from "../support/login.js";
import { startProtected } from "../support/protected.js";

const refreshes = (seen) => seen.filter(({ body }) => body.includes("grant_type=refresh_token"));
const ONE_CHECK = ["--quick", "--revision", "2025-11-25", "--only", "auth/junk-token"];
const discover = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  },
});
const HEADERS = {
  "Content-Type": "application/json",
  Accept: "application/json, text/event-stream",
};

async function loggedIn(settings) {
  const server = await startProtected(settings);
  const state = await logIn(server.url);
  server.seen.length = 0;
  const usedToken = () =>
    server.seen.some(
      ({ headers }) =>
        header(headers, "authorization") === `Bearer ${state.stored().tokens.access}`,
    );
  return { ...server, ...state, usedToken };
}

test("the 401 says to log in, login helps, and logout ends it", async () => {
  const { url } = await startProtected();
  const { env } = newState();
  const run = (...args) => witness([...args, url], { env });
  const before = await run("check", ...ONE_CHECK, "--format", "json");
  expect([before.code, JSON.parse(before.stdout).problem.next]).toEqual([
    3,
    expect.stringContaining(`mcp-witness login ${url}`),
  ]);
  expect((await run("login", "--browser", FOLLOW)).code).toBe(0);
  expect((await run("check", ...ONE_CHECK)).code).toBe(0);
  expect((await run("logout")).stdout).toContain("removed");
  const after = await run("call", "--tool", "any");
  expect([after.code, after.stdout + after.stderr]).toEqual([
    3,
    expect.stringContaining("mcp-witness login"),
  ]);
});

test("without a browser, the address that it ends at can be pasted", async () => {
  const { url } = await startProtected();
  const { child, output, done } = start(
    process.execPath,
    [bin, "login", "--no-browser", url],
    newState(),
  );
  while (!output.stderr.includes("Paste")) await once(child.stderr, "data");
  const answer = await fetch(/http\S+/.exec(output.stderr)[0], { redirect: "manual" });
  child.stdin.write(`something else\n${answer.headers.get("location")}\n`);
  expect(await done).toMatchObject({ code: 0, stderr: expect.stringContaining("not the answer") });
});

describe("every command that reaches a server uses the login", () => {
  const file = (name, text) => {
    const path = join(scratch(), name);
    writeFileSync(path, text);
    return path;
  };
  const request = (url) =>
    `POST ${url}\n${Object.entries(HEADERS)
      .map((pair) => pair.join(": "))
      .join("\n")}\n\n${discover}\n`;

  test.for([
    ["call", (url) => ["--tool", "any", url]],
    ["replay", (url) => [file("one.http", request(url))]],
    ["settle", (url) => [join(root, "test/stored/format-1/capture.jsonl"), "--against", url]],
    [
      "check",
      (url) => [
        ...ONE_CHECK,
        "--journal",
        file("journal", ""),
        "--config",
        file("mcp.json", JSON.stringify({ mcpServers: { a: { url } } })),
      ],
    ],
  ])("%s", async ([command, argsFor]) => {
    const { url, env, usedToken, stored } = await loggedIn();
    const { stdout, stderr } = await witness([command, ...argsFor(url)], { env });
    expect(usedToken(), stdout + stderr).toBe(true);
    expect(stdout + stderr).not.toContain(stored().tokens.access);
  });

  test("watch", async () => {
    const { url, env, usedToken } = await loggedIn();
    const { child, done } = start(process.execPath, [bin, "watch", "--resource", "no:such", url], {
      env,
    });
    await Promise.race([once(child.stdout, "data"), done]);
    child.kill();
    await done;
    expect(usedToken()).toBe(true);
  });

  test("record, which also refreshes it", async () => {
    const { url, env, path, usedToken } = await loggedIn();
    expire(path);
    const out = join(scratch(), "out.jsonl");
    const recorder = await witnessListening(["record", "--out", out, "--port", "0", url], { env });
    const answer = await fetch(recorder.url, { method: "POST", headers: HEADERS, body: discover });
    expect([answer.status, usedToken()]).toEqual([200, true]);
  });
});

describe("refresh", () => {
  const settingsOf = (url) => new HttpLink({ url }).credentials.renewal;

  test("two runs at once spend the refresh token once", async () => {
    const { url, env, path, seen, issuer, stored } = await loggedIn();
    expire(path);
    const runs = await Promise.all(
      [1, 2].map(() => witness(["check", ...ONE_CHECK, url], { env })),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
    expect(refreshes(seen)).toHaveLength(1);
    expect(issuer.introspect(stored().tokens.access)).toBeDefined();
  });

  test("holders that have all read the old token wait for one refresh", async () => {
    const { url, directory, path, seen, stored } = await loggedIn();
    expire(path);
    const holders = await Promise.all([1, 2, 3, 4].map(() => storedLogin(url, { directory })));
    await Promise.all(holders.map((holder) => holder.ready(settingsOf(url))));
    expect(holders.map(({ token }) => token)).toEqual(Array(4).fill(stored().tokens.access));
    expect(refreshes(seen)).toHaveLength(1);
  });

  test("a token that is refused early is replaced, and a dead login says to log in again", async () => {
    const { url, directory, issuer, stored } = await loggedIn();
    const run = async () =>
      check(
        { url, login: await storedLogin(url, { directory }) },
        { only: ["auth/junk-token"], quick: true },
      );
    issuer.introspect(stored().tokens.access).expiresAt = 0;
    expect((await run()).problem).toBeUndefined();
    issuer.introspect(stored().tokens.access).grant.revoked = true;
    expect((await run()).problem.next).toMatch(/invalid_grant.*mcp-witness login/);
  });
});

describe("the store", () => {
  test("a token goes to its own resource alone", async () => {
    const { url, directory, stored } = await loggedIn();
    const login = await storedLogin(url, { directory });
    const { credentials } = new HttpLink({ url, login });
    expect(credentials.headersFor(new URL(url))).toEqual([
      ["Authorization", `Bearer ${stored().tokens.access}`],
    ]);
    for (const other of [
      new URL("/other", url).href,
      `${url}/sub`,
      url.replace("127.0.0.1", "localhost"),
    ]) {
      expect(credentials.headersFor(new URL(other))).toEqual([]);
      expect(await storedLogin(other, { directory })).toBeUndefined();
      expect(new HttpLink({ url: other, login }).credentials.isEmpty).toBe(true);
    }
  });

  test("a login of format 1 opens, under the name that it was given", async () => {
    const { directory } = newState();
    const name = "127.0.0.1-620e910b3c89b74f1df39f27.json";
    mkdirSync(directory, { recursive: true });
    copyFileSync(join(root, "test/stored/login-1", name), join(directory, name));
    const { url, tokens } = JSON.parse(readFileSync(join(directory, name), "utf8"));
    expect((await storedLogin(url, { directory })).token).toBe(tokens.access);
  });

  test.for([
    ["{", "is damaged"],
    ['{"format": 2}', "by a newer"],
  ])("%s is refused clearly, and login replaces it", async ([text, words]) => {
    const { url } = await startProtected();
    const { directory } = newState();
    const path = loginPath(url, { directory });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    await expect(storedLogin(url, { directory })).rejects.toThrow(words);
    await logIn(url, { directory });
    expect([await storedLogin(url, { directory }), existsSync(`${path}.lock`)]).toEqual([
      expect.anything(),
      false,
    ]);
  });
});

describe("check with a login", () => {
  const ENDPOINT = /^\/(authorize|token|register|revoke)$/;
  const options = { only: ["auth/*"], quick: true, calls: false };

  test("leaves the authorization server alone, and says what it did not test", async () => {
    const { url, directory, seen } = await loggedIn();
    const report = await check({ url, login: await storedLogin(url, { directory }) }, options);
    expect(seen.filter((request) => ENDPOINT.test(request.url.pathname))).toEqual([]);
    expect(resultOf(report, "auth/code-once")).toMatchObject({
      verdict: "skip",
      unlock: "--login-probes",
    });
    expect(resultOf(report, "auth/token-in-query").verdict).toBe("pass");
    expect(report.notes.join()).toContain("The OAuth login was not tested");
  });

  test("the probes pass a conforming server, revoke their grants, and spare the user's", async () => {
    const { url, directory, seen, issuer, stored } = await loggedIn();
    const other = await logIn(url, { browser: (address) => fetch(`${address}&login_hint=bob`) });
    const [login, otherLogin] = await Promise.all(
      [{ directory }, other].map((place) => storedLogin(url, { directory: place.directory })),
    );
    seen.length = 0;
    const report = await check({ url, login }, { ...options, loginProbes: true, otherLogin });
    expect(verdicts(report)).toEqual([]);
    const tested =
      "audience code-once iss loopback-port pkce-enforced redirect-validated refresh refresh-once refresh-rotated registration-response scope-refusal session-of-other token-error token-response";
    for (const name of tested.split(" "))
      expect(resultOf(report, `auth/${name}`).verdict, name).toBe("pass");
    expect(seen.filter((request) => request.url.pathname === "/register")).toHaveLength(1);
    expect(report.notes.join()).toContain("stays registered");
    const alive = [...issuer.grants.access.values()].filter(({ grant }) => !grant.revoked);
    expect(alive.map(({ grant }) => grant.clientId)).toEqual([
      stored().client.id,
      other.stored().client.id,
    ]);
  });
});
