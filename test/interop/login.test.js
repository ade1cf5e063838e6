// Logs in, checks, refreshes and logs out against authorization servers that we did not write.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  InvalidGrantError,
  InvalidTokenError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { storedLogin } from "../../src/login/stored.ts";
import { openChromium } from "../support/browser.js";
import { listening, root, witness } from "../support/command.js";
import { resultOf, verdicts } from "../support/demo.js";
import { expire, logIn } from "../support/login.js";
import { startSdkAuthServer } from "../support/sdk-auth.js";

const startOidc = async () =>
  (
    await listening(join(root, ".interop/bin/node"), [
      join(root, "test/support/servers/oidc-protected.js"),
    ])
  ).url;

/** Fills in oidc-provider's two forms with no browser, which is quicker for the many probes. */
async function submitForms(address) {
  const cookies = new Map();
  let [url, body] = [address];
  for (let hops = 0; hops < 12; hops++) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const answer = await fetch(url, {
      method: body ? "POST" : "GET",
      headers,
      body,
      redirect: "manual",
    });
    for (const [pair] of answer.headers.getSetCookie().map((line) => line.split(";"))) {
      cookies.set(pair.split("=")[0], pair);
    }
    const prompt = /name="prompt" value="(\w+)"/.exec(await answer.text())?.[1];
    if (!prompt && !answer.headers.has("location")) return;
    body = prompt && new URLSearchParams({ prompt, login: "alice", password: "any" });
    url = new URL(answer.headers.get("location") ?? url, url);
  }
}

/** Checks, refreshes and logs out. Returns the report of the check. */
async function useAndEnd(url, { directory, env, path, stored }, browser) {
  const login = await storedLogin(url, { directory });
  const options = { only: ["auth/*"], quick: true, calls: false, revision: "2025-11-25" };
  const report = await check({ url, login }, { ...options, loginProbes: true, browser });
  expect(report.problem).toBeUndefined();
  for (const name of "pkce-enforced code-once redirect-validated refresh refresh-once refresh-rotated audience token-in-query token-response token-error".split(
    " ",
  )) {
    const { verdict, message } = resultOf(report, `auth/${name}`);
    expect(verdict, `${name}: ${message}`).toBe("pass");
  }

  const before = stored().tokens;
  expire(path);
  const call = () => witness(["call", "--tool", "hello", url], { env });
  expect(await call()).toMatchObject({ code: 0 });
  expect(stored().tokens.access).not.toBe(before.access);
  expect(stored().tokens.refresh).not.toBe(before.refresh);

  await witness(["logout", url], { env });
  expect([existsSync(path), (await call()).code]).toEqual([false, 3]);
  return report;
}

test("oidc-provider, through its consent page in Chromium", { timeout: 240_000 }, async () => {
  const [url, chromium] = await Promise.all([startOidc(), openChromium()]);
  const page = await chromium.newPage();
  const state = await logIn(url, {
    async browser(address) {
      await page.goto(address);
      await page.fill("[name=login]", "alice");
      await page.fill("[name=password]", "any");
      await page.click("text=Sign-in >> nth=-1");
      await page.click("button:has-text('Continue')");
    },
  });
  expect([state.report.problem, verdicts(state.report)]).toEqual([undefined, []]);
  await page.waitForSelector("text=You can close this tab");
  expect(verdicts(await useAndEnd(url, state, submitForms))).toEqual([
    // This version of the package has client metadata documents only as a draft, which is off.
    "warn auth/client-registration",
  ]);
});

test("oidc-provider, with client credentials", async () => {
  const url = await startOidc();
  const client = { clientId: "ci", clientSecret: "a-secret-for-ci", clientCredentials: true };
  const { report, path, env } = await logIn(url, client);
  expect([report.problem, verdicts(report)]).toEqual([undefined, []]);
  expire(path);
  expect(await witness(["call", "--tool", "hello", url], { env })).toMatchObject({ code: 0 });
});

/** The SDK's router leaves the keeping of codes and tokens to its user. */
function provider() {
  const [clients, grants, tokens] = [new Map(), new Map(), new Map()];
  const file = (map, value, key = randomUUID()) => (map.set(key, value), key);
  function redeem(_, key) {
    const grant = grants.get(key);
    if (!grants.delete(key)) throw new InvalidGrantError("Unknown grant.");
    return {
      access_token: file(tokens, grant),
      token_type: "Bearer",
      expires_in: 600,
      refresh_token: file(grants, grant),
    };
  }
  return {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => (clients.set(client.client_id, client), client),
    },
    authorize(_, grant, response) {
      const query = new URLSearchParams({ code: file(grants, grant), state: grant.state });
      response.redirect(`${grant.redirectUri}?${query}`);
    },
    challengeForAuthorizationCode: (_, code) => grants.get(code)?.codeChallenge ?? "",
    exchangeAuthorizationCode: redeem,
    exchangeRefreshToken: redeem,
    verifyAccessToken(token) {
      const { resource, scopes } = tokens.get(token) ?? {};
      if (resource?.hostname !== "127.0.0.1") throw new InvalidTokenError("Unknown token.");
      return { token, clientId: "test", scopes, expiresAt: Date.now() / 1000 + 600 };
    },
  };
}

test("the official SDK's auth router", { timeout: 240_000 }, async () => {
  const url = await startSdkAuthServer({ provider: provider() });
  const state = await logIn(url);
  expect([state.report.problem, verdicts(state.report)]).toEqual([undefined, []]);
  const report = await useAndEnd(url, state);
  expect(resultOf(report, "auth/scope-refusal").verdict).toBe("pass");
  // The router drops the state when it refuses a request that has no code_challenge.
  expect(verdicts(report)).toEqual([
    "fail auth/authorization-response",
    "warn auth/client-registration",
  ]);
  expect(resultOf(report, "auth/authorization-response").message).toContain("invalid_request");
});
