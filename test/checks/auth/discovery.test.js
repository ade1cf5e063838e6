import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { check } from "../../../src/api/check.ts";
import { exitCodeOf } from "../../../src/results/summary.ts";
import {
  editDocument,
  LOGGED_IN,
  oauth,
  RESOURCE_METADATA,
} from "../../../src/server/demo/modules/oauth.ts";
import { checkDemo, resultOf, verdicts } from "../../support/demo.js";
import { startSdkAuthServer, TOKEN } from "../../support/sdk-auth.js";

const quick = { quick: true };
const only = { quick: true, only: ["auth"] };
const passed = ({ results }) =>
  results.filter(({ verdict }) => verdict === "pass").map(({ check }) => check);

/** A server of the test's own. It returns its origin and the requests that it got. */
async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(request, response, origin);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, requests };
}

describe("without credentials", () => {
  it("checks discovery, and gives no verdict on the rest", async () => {
    const report = await checkDemo("http", { modules: ["oauth"] }, quick);
    expect(verdicts(report)).toEqual([]);
    expect(exitCodeOf(report)).toBe(3);
    expect(passed(report)).toEqual(
      expect.arrayContaining([
        "auth/challenge",
        "auth/resource-metadata",
        "auth/server-metadata",
        "auth/junk-token",
      ]),
    );
    expect(resultOf(report, "auth/every-request").unlock).toContain("--header");
  });

  it.each([
    "auth/challenge",
    "auth/challenge-untouched",
    "auth/junk-token",
    "auth/resource-metadata",
    "auth/issuer-matches",
  ])("exits 1 for %s", async (fault) => {
    const report = await checkDemo("http", { faults: [fault] }, quick);
    expect(verdicts(report).filter((line) => line.startsWith("fail"))).toEqual([`fail ${fault}`]);
    expect(exitCodeOf(report)).toBe(1);
  });

  it("only warns a server that uses keys of its own", async () => {
    const report = await checkDemo("http", { faults: ["auth/oauth"] }, quick);
    expect(verdicts(report)).toEqual(["warn auth/oauth"]);
  });

  it("does not fail what may be a server of 2025-03-26", async () => {
    const { origin } = await serve(({ url }, response, issuer) => {
      const endpoints = {
        authorization_endpoint: `${issuer}/a`,
        token_endpoint: `${issuer}/t`,
        registration_endpoint: `${issuer}/r`,
        response_types_supported: ["code"],
      };
      if (url === "/mcp") return response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end();
      if (!url.endsWith("oauth-authorization-server")) return response.writeHead(404).end();
      response.end(
        JSON.stringify({ issuer, ...endpoints, code_challenge_methods_supported: ["S256"] }),
      );
    });
    expect(verdicts(await check(`${origin}/mcp`, quick))).toEqual(["warn auth/resource-metadata"]);
  });

  it("skips it all on an open server", async () => {
    const report = await checkDemo("http", {}, only);
    expect(new Set(report.results.map(({ verdict }) => verdict))).toEqual(new Set(["skip"]));
  });
});

it("sends no credentials to another origin, even through a redirect", async () => {
  const other = await serve(({ url }, response) =>
    response.writeHead(url === "/moved" ? 404 : 302, { Location: "/moved" }).end(),
  );
  const elsewhere = {
    modules: [oauth],
    ...editDocument(
      RESOURCE_METADATA,
      (document) => (document.authorization_servers = [other.origin]),
    ),
  };
  const target = {
    headers: { ...LOGGED_IN.target.headers, "X-Api-Key": "a-second-secret", Cookie: "a=b" },
  };
  const report = await checkDemo("http", { faults: [elsewhere] }, { ...only, target });
  expect(verdicts(report)).toEqual(["fail auth/server-metadata"]);
  expect(other.requests.map(({ url }) => url)).toContain("/moved");
  const sent = other.requests.flatMap(({ method, headers }) => [method, ...Object.keys(headers)]);
  expect(new Set(sent)).toEqual(new Set(["GET", "host", "accept", "connection"]));
});

describe("the official SDK's auth router", () => {
  it("draws no complaint without a token", async () => {
    const report = await check(await startSdkAuthServer(), quick);
    expect(verdicts(report)).toEqual([]);
    expect(passed(report)).toEqual(
      expect.arrayContaining([
        "auth/pkce",
        "auth/issuer-matches",
        "auth/resource-matches",
        "auth/junk-token",
      ]),
    );
  });

  it("lacks only client metadata documents, once its revision is known", async () => {
    const report = await check(
      { url: await startSdkAuthServer(), headers: { Authorization: `Bearer ${TOKEN}` } },
      only,
    );
    expect(verdicts(report)).toEqual(["warn auth/client-registration"]);
    expect(JSON.stringify(report)).not.toContain(TOKEN);
  });

  it("answers 500 when its verifier throws a plain error", async () => {
    const report = await check(await startSdkAuthServer({ refusal: Error }), quick);
    expect(verdicts(report)).toEqual(["fail auth/junk-token"]);
  });
});
