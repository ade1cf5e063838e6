import { generateKeyPairSync } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { AddressGuard } from "../../src/client/oauth/addresses.ts";
import { browserCommand } from "../../src/client/oauth/browser.ts";
import { exitCodeOf } from "../../src/results/summary.ts";
import {
  editDocument,
  RESOURCE_METADATA,
  SERVER_METADATA,
} from "../../src/server/demo/modules/oauth.ts";
import { editAnswer, emptyAnswer, intercept, jsonAnswer } from "../../src/server/demo/wrap.ts";
import { AuthorizationServer } from "../../src/server/oauth/server.ts";
import { header } from "../../src/wire/headers.ts";
import { scratch } from "../support/command.js";
import { demoUrl, resultOf, verdicts } from "../support/demo.js";
import { follow, logIn } from "../support/login.js";
import { startProtected } from "../support/protected.js";

const at = (seen, path) => seen.filter(({ url }) => url.pathname === path);
const answering = (path, status, body) =>
  intercept(({ url }) => url.pathname === path && jsonAnswer(status, JSON.stringify(body)));
const inServer = (edit) => editDocument(SERVER_METADATA, edit);
const redirectUris = ["http://127.0.0.1/callback"];

describe("a login that works", () => {
  test("registers, uses PKCE and resource, and is stored for the user alone", async () => {
    const { url, seen } = await startProtected();
    const { report, path, directory, stored } = await logIn(url);
    expect([exitCodeOf(report), verdicts(report)]).toEqual([0, []]);
    expect(resultOf(report, "auth/token-response").verdict).toBe("pass");
    expect(Object.fromEntries(at(seen, "/authorize")[0].url.searchParams)).toMatchObject({
      code_challenge_method: "S256",
      resource: url,
      scope: "read",
    });
    expect(stored()).toMatchObject({ format: 1, url, resource: url });
    expect([path, directory].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test("takes a client metadata document in place of a registration", async () => {
    const { url, seen } = await startProtected();
    const clientMetadata = "https://client.invalid/client.json";
    const { report } = await logIn(url, { clientMetadata });
    expect(report.login).toMatchObject({ stored: true, clientId: clientMetadata });
    expect(at(seen, "/register")).toEqual([]);
  });

  test.for(["client_secret_basic", "client_secret_post"])(
    "proves a given client by %s",
    async (method) => {
      const clients = [{ id: "my client", secret: "a+b/c:d_e-12345", redirectUris }];
      const { url } = await startProtected({ clients, authMethods: [method] });
      const { report } = await logIn(url, {
        clientId: "my client",
        clientSecret: clients[0].secret,
      });
      expect(report.login.stored).toBe(true);
    },
  );

  test("gets client credentials with a key, and opens no browser", async () => {
    const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const clients = [{ id: "ci", keys: [publicKey.export({ format: "jwk" })], redirectUris: [] }];
    const { url, seen } = await startProtected({ clients });
    const clientKey = privateKey.export({ format: "pem", type: "pkcs8" });
    const { report } = await logIn(url, { clientId: "ci", clientKey, clientCredentials: true });
    expect([report.login.stored, at(seen, "/authorize")]).toEqual([true, []]);
  });

  test("steps up its scope, and keeps what it had", async () => {
    const scopesFor = ({ headers }) => (header(headers, "authorization") ? ["write"] : ["read"]);
    const { url } = await startProtected({}, { resource: { scopesFor } });
    expect((await logIn(url)).report.login.scopes).toEqual(["read", "write"]);
  });

  test("follows a server that moves to another authorization server meanwhile", async () => {
    const next = new AuthorizationServer({ issuerPath: "/next", scopes: ["read"] });
    let moved = false;
    const resource = {
      issuerFor: (request) => (moved ? next : issuer).issuerFor(request),
      introspect: (token) => ((moved = true), next.introspect(token)),
    };
    const { url, issuer } = await startProtected({}, { layers: [next], resource });
    expect((await logIn(url)).report.login.issuer).toBe(new URL("/next", url).href);
  });

  test("reports a broken rule that did not stop it", async () => {
    const url = await demoUrl({ faults: ["auth/token-not-cached"] });
    const { report } = await logIn(url);
    expect([report.login.stored, verdicts(report)]).toEqual([true, ["warn auth/token-not-cached"]]);
  });
});

describe("a login that fails names the step, the party and the clause", () => {
  test.for([
    [
      "resource-metadata",
      editDocument(RESOURCE_METADATA, (d) => (d.resource += "/other")),
      "auth.resource-metadata",
      "not this server",
      1,
    ],
    [
      "resource-metadata",
      answering(`${RESOURCE_METADATA}/mcp`, 404, {}),
      "oauth.resource-document",
      "got 404",
      3,
    ],
    [
      "server-metadata",
      inServer((d) => (d.issuer += "/x")),
      "auth.server-metadata",
      "has the issuer",
      1,
    ],
    [
      "server-metadata",
      inServer((d) => delete d.code_challenge_methods_supported),
      "auth.pkce-advertised",
      "S256",
      3,
    ],
    [
      "registration",
      answering("/register", 400, {
        error: "invalid_redirect_uri",
        error_description: "No loopback.",
      }),
      "oauth.registration-response",
      "No loopback.",
      3,
    ],
    [
      "registration",
      answering("/register", 201, {}),
      "oauth.registration-response",
      "no client_id",
      1,
    ],
    [
      "token",
      answering("/token", 400, { error: "invalid_target" }),
      "oauth.token-response",
      "invalid_target",
      3,
    ],
    [
      "token",
      editDocument("/token", (d) => delete d.token_type),
      "oauth.token-response",
      "token_type",
      1,
    ],
    ["token", answering("/token", 200, { error: "bad_code" }), "oauth.token-error", "bad_code", 3],
    [
      "access",
      editDocument("/token", (d) => (d.access_token = "another-token")),
      "oauth.header-accepted",
      "invalid_token",
      3,
    ],
  ])("%s, case %#", async ([step, layer, clause, words, exit]) => {
    const { url } = await startProtected({}, { layers: [layer] });
    const { report, path } = await logIn(url);
    expect(report.login.stopped).toMatchObject({ step, party: "server", clause: { id: clause } });
    expect(report.login.stopped.component === undefined).toBe(/^(resource|access)/.test(step));
    expect(report.problem.cause).toContain(words);
    expect(report.problem.cause).toContain(report.login.stopped.clause.url);
    expect([exitCodeOf(report), existsSync(path)]).toEqual([exit, false]);
  });

  test("a wrong iss stops it before the code is sent", async () => {
    const { report } = await logIn(await demoUrl({ faults: ["auth/iss"] }));
    expect(report.login.stopped).toMatchObject({
      step: "authorization",
      clause: { id: "oauth.iss-is-issuer" },
    });
    expect(resultOf(report, "auth/iss")).toMatchObject({
      verdict: "fail",
      component: "authorization server",
    });
    expect(resultOf(report, "auth/token-response")).toBeUndefined();
  });

  test("a wrong secret is the client's fault", async () => {
    const { url } = await startProtected({
      clients: [{ id: "ci", secret: "right-secret", redirectUris }],
    });
    const { report } = await logIn(url, {
      clientId: "ci",
      clientSecret: "wrong-secret",
      clientCredentials: true,
    });
    expect(report.login.stopped).toMatchObject({ step: "token", party: "client" });
  });

  test("a server that always wants more scope is asked three times at most", async () => {
    let count = 0;
    const scopesFor = ({ headers }) => [header(headers, "authorization") ? `s${count++}` : "read"];
    const { url, seen } = await startProtected({}, { resource: { scopesFor } });
    expect((await logIn(url)).report.login.stopped.step).toBe("access");
    expect(at(seen, "/authorize")).toHaveLength(3);
  });
});

describe("safety", () => {
  test("the callback is on loopback, and ignores an answer with another state", async () => {
    const { url, seen } = await startProtected();
    let stray;
    const browser = async (address) => {
      const back = new URL(new URL(address).searchParams.get("redirect_uri"));
      stray = [back.hostname, (await fetch(`${back}?code=stray-code&state=other`)).status];
      await follow(address);
    };
    expect((await logIn(url, { browser })).report.login.stored).toBe(true);
    expect(stray).toEqual(["127.0.0.1", 400]);
    expect(at(seen, "/token")[0].body).not.toContain("stray-code");
  });

  test.for(["javascript:void(0)", "file:///mcp-witness-no-such-file"])(
    "%s never reaches the browser",
    async (address) => {
      const { url } = await startProtected(
        {},
        { layers: [inServer((d) => (d.authorization_endpoint = address))] },
      );
      const opened = [];
      const { report } = await logIn(url, { browser: async (each) => void opened.push(each) });
      expect([report.login.stopped.step, opened]).toEqual(["authorization", []]);
    },
  );

  test("a browser command gets the address as one argument, with no shell", async () => {
    const out = join(scratch(), "argument");
    const address = "http://127.0.0.1/a?b=$(echo c)&d=`echo e`;f 'g'";
    const write = "require('fs').writeFileSync(...process.argv.slice(1))";
    await browserCommand(`"${process.execPath}" -e "${write}" "${out}" {url}`)(address);
    expect(readFileSync(out, "utf8")).toBe(address);
    expect(() => browserCommand("sh -c 'open {url}'")).toThrow("No shell runs it");
  });

  test.for(["/register", "/authorize", "/token"])(
    "%s is not contacted if its address is barred",
    async (path) => {
      const clear = async ({ pathname }) => (pathname === path ? { barred: "it is private" } : {});
      const guard = vi.spyOn(AddressGuard.prototype, "clear").mockImplementation(clear);
      onTestFinished(() => guard.mockRestore());
      const { url, seen } = await startProtected();
      expect((await logIn(url)).report.problem.cause).toContain("it is private");
      expect(at(seen, path)).toEqual([]);
    },
  );

  test("the user's headers go to the MCP endpoint alone", async () => {
    const { url, seen } = await startProtected();
    await logIn(url, { headers: { "X-Team": "blue" } });
    const paths = seen
      .filter(({ headers }) => header(headers, "x-team"))
      .map((one) => one.url.pathname);
    expect([...new Set(paths)]).toEqual(["/mcp"]);
  });

  test("the token endpoint's redirect is not followed", async () => {
    const moved = intercept(
      ({ url }) => url.pathname === "/token" && emptyAnswer(307, [["Location", "/elsewhere"]]),
    );
    const { url, seen } = await startProtected({}, { layers: [moved] });
    expect((await logIn(url)).report.login.stopped.step).toBe("token");
    expect(at(seen, "/elsewhere")).toEqual([]);
  });

  const asForm = (body) => new URLSearchParams(JSON.parse(body)).toString();
  test.for([
    ["right", (body) => body],
    ["without its type", (body) => body.replace('"token_type"', '"kind"')],
    ["a form", asForm],
    ["in camel case", (body) => body.replace(/_token"/g, 'Token"')],
  ])("no secret is written when the token response is %s", async ([, spoil]) => {
    const secrets = [];
    const spy = editAnswer((answer, { url, body }) => {
      if (url.pathname !== "/token") return;
      const [form, { access_token, refresh_token }] = [
        new URLSearchParams(body),
        JSON.parse(answer.body),
      ];
      secrets.push(
        access_token,
        refresh_token,
        ...["code", "code_verifier", "client_secret"].map((name) => form.get(name)),
      );
      answer.body = spoil(answer.body);
    });
    const { url } = await startProtected(
      { authMethods: ["client_secret_post"] },
      { layers: [spy] },
    );
    const capture = join(scratch(), "login.jsonl");
    const { report } = await logIn(url, { capture });
    const written = JSON.stringify(report) + readFileSync(capture, "utf8");
    expect(secrets.map((secret) => secret.length > 20 && !written.includes(secret))).toEqual(
      Array(5).fill(true),
    );
    expect(verdicts(await judge(capture))).toEqual(verdicts(report));
  });
});
