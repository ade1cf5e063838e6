import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { judge } from "../../../src/api/judge.ts";
import { readCapture } from "../../../src/capture/open.ts";
import { storedLogin } from "../../../src/login/stored.ts";
import { editDocument } from "../../../src/server/demo/modules/oauth.ts";
import { intercept, jsonAnswer } from "../../../src/server/demo/wrap.ts";
import { scratch } from "../../support/command.js";
import { checkDemo, demoUrl, resultOf, verdicts } from "../../support/demo.js";
import { logIn } from "../../support/login.js";
import { startProtected } from "../../support/protected.js";

const probe = async (target, id, more) =>
  resultOf(await check(target, { only: [id], loginProbes: true, ...more }), id);

test.for([
  ["what was requested", (resource) => resource, "fail"],
  ["always the same", () => "api", "inconclusive"],
])("an accepted JWT whose audience is %s", async ([, audienceFor, verdict]) => {
  const asJwt = editDocument("/token", (document, { body }) => {
    const claims = JSON.stringify({ aud: audienceFor(new URLSearchParams(body).get("resource")) });
    document.access_token = `e30.${Buffer.from(claims).toString("base64url")}.c2ln`;
  });
  const introspect = (token) => token.startsWith("e30.") && { grant: {}, scopes: ["read"] };
  const { url } = await startProtected({}, { layers: [asJwt], resource: { introspect } });
  expect((await probe(url, "auth/audience")).verdict).toBe(verdict);
});

test("a token for another server that is refused for its scope shows nothing about audiences", async () => {
  const asked = new Map();
  const note = editDocument("/token", ({ access_token }, { body }) => {
    asked.set(access_token, new URLSearchParams(body).get("resource"));
  });
  const introspect = (token) =>
    asked.has(token) && { grant: {}, scopes: /invalid/.test(asked.get(token)) ? [] : ["read"] };
  const { url } = await startProtected({}, { layers: [note], resource: { introspect } });
  const { verdict, message } = await probe(url, "auth/audience");
  expect([verdict, message]).toEqual(["inconclusive", expect.stringContaining("its scopes")]);
});

test("a login page in answer to a request without a code_challenge is no refusal", async () => {
  const page = intercept(
    ({ url }) =>
      url.pathname === "/authorize" &&
      !url.searchParams.has("code_challenge") &&
      jsonAnswer(200, "{}"),
  );
  const { url } = await startProtected({}, { layers: [page] });
  expect((await probe(url, "auth/pkce-enforced")).verdict).toBe("inconclusive");
});

test.for([
  ["/token", "auth/pkce-enforced"],
  ["/token", "auth/code-once"],
  ["/authorize", "auth/redirect-validated"],
])("a server that refuses everything at %s does not pass %s", async ([path, id]) => {
  const refuse = intercept(
    ({ url }) => url.pathname === path && jsonAnswer(400, '{"error":"invalid_request"}'),
  );
  const { url } = await startProtected({}, { layers: [refuse] });
  expect((await probe(url, id)).verdict).toBe("inconclusive");
});

test("without registration, the probes use the login's client, and revoke nothing", async () => {
  const clients = [{ id: "given", redirectUris: ["http://127.0.0.1/callback"] }];
  const { url, seen, issuer } = await startProtected({ clients, dynamicRegistration: false });
  expect((await probe(url, "auth/code-once")).verdict).toBe("skip");
  const { directory } = await logIn(url, { clientId: "given" });
  const login = await storedLogin(url, { directory });
  expect((await probe({ url, login }, "auth/code-once")).verdict).toBe("pass");
  expect(seen.filter((request) => request.url.pathname === "/revoke")).toEqual([]);
  expect(issuer.introspect(login.token)).toBeDefined();
});

test("only a server of 2026-07-28 has to announce iss", async () => {
  const faults = ["auth/iss-unannounced"];
  const loginTo = async (options) => verdicts((await logIn(await demoUrl(options))).report);
  expect(await loginTo({ faults })).toEqual(["fail auth/iss"]);
  const { url } = await startProtected({ iss: false }, { revision: "2025-11-25" });
  expect(verdicts((await logIn(url)).report)).toEqual([]);
});

test("a task of the clean demo is closed to another user", async () => {
  const target = { headers: { Authorization: "Bearer mcp-witness-demo" } };
  const options = { target, otherLogin: "mcp-witness-demo-bob", only: ["auth/task-of-other"] };
  const report = await checkDemo("http", { modules: ["oauth", "tasks"] }, options);
  expect(resultOf(report, "auth/task-of-other").verdict).toBe("pass");
});

test("a refusal whose body the network cuts off is not blamed on the authorization server", async () => {
  const capture = join(scratch(), "check.jsonl");
  const { url } = await startProtected();
  await probe(url, "auth/code-once", { capture });
  const { header, frames } = await readCapture(capture);
  const refused = new Set(frames.filter((f) => f.status === 400).map((f) => f.channel));
  const cut = frames.map((frame) => {
    if (!refused.has(frame.channel)) return frame;
    if (frame.kind === "data") return { ...frame, text: frame.text.slice(0, 5) };
    return frame.kind === "end" ? { ...frame, how: "server-closed" } : frame;
  });
  const verdictOn = async (frames) =>
    resultOf(await judge({ header, frames }), "auth/token-error").verdict;
  expect([await verdictOn(frames), await verdictOn(cut)]).toEqual(["pass", "inconclusive"]);
});
