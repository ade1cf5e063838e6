import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { Tape } from "../../src/capture/tape.ts";
import { readCapture } from "../../src/capture/open.ts";
import { LoginRelay } from "../../src/record/login/relay.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { scratch } from "../support/command.js";
import { logIn } from "../support/login.js";
import { startSeparateIssuer } from "../support/separate-issuer.js";

async function recorded(server, target) {
  const out = join(scratch(), "login.jsonl");
  const proxy = await recordHttp({ url: server.url, ...target }, { out });
  onTestFinished(() => proxy.close());
  return { out, proxy };
}

test("a login passes, and the capture has the real origins, what was rewritten and no secret", async () => {
  const server = await startSeparateIssuer();
  const { out, proxy } = await recorded(server, {
    headers: { "X-Gateway-Key": "only-for-the-server" },
  });
  const { stored } = await logIn(proxy.url.replace("127.0.0.1", "localhost"));
  expect(JSON.stringify(stored())).toContain(server.secrets.at(-1));
  await proxy.close();

  const { frames } = await readCapture(out);
  const urls = frames.flatMap(({ url }) => url?.split("?")[0] ?? []);
  const atIssuer = urls
    .filter((url) => url.startsWith(server.issuerUrl))
    .map((url) => new URL(url).pathname);
  expect(atIssuer).toEqual([
    "/.well-known/oauth-authorization-server",
    "/oauth/register",
    "/oauth/authorize",
    "/oauth/token",
  ]);
  const rewrites = frames.flatMap(({ rewritten = [] }) => rewritten);
  expect(rewrites.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      "resource_metadata",
      "resource",
      "authorization_servers",
      "issuer",
      "token_endpoint",
      "redirect_uri",
      "iss",
    ]),
  );
  const rest = JSON.stringify(frames.map((frame) => ({ ...frame, rewritten: undefined })));
  const ours = rewrites.filter(({ name }) =>
    /^(issuer|redirect_uris|resource_metadata)$/.test(name),
  );
  for (const { name, to } of ours.filter(
    ({ name }, at) => ours.findIndex((other) => other.name === name) === at,
  ))
    expect(rest, name).not.toMatch(new RegExp(`(:|%3A)${new URL(to).port}\\b(?!\\.\\d)`));
  for (const secret of server.secrets) expect(readFileSync(out, "utf8")).not.toContain(secret);
  expect(server.seen.filter(({ headers }) => headers["x-gateway-key"])).toEqual([]);
  expect((await judge(out)).results.filter(({ verdict }) => verdict === "fail")).toEqual([]);
});

test("a refusal reaches the client and the capture as it was", async () => {
  const { out, proxy } = await recorded(await startSeparateIssuer({ refuse: "invalid_scope" }));
  expect(JSON.stringify((await logIn(proxy.url)).report)).toContain("invalid_scope");
  expect((await readCapture(out)).frames).toContainEqual(
    expect.objectContaining({ kind: "data", text: '{"error":"invalid_scope"}' }),
  );
});

test("nothing but the login is passed on to the authorization server", async () => {
  const server = await startSeparateIssuer();
  const { proxy } = await recorded(server);
  const metadata = await fetch(new URL("/.well-known/oauth-protected-resource/mcp", proxy.url));
  const [issuer] = (await metadata.json()).authorization_servers;
  expect(issuer).not.toBe(server.issuerUrl);
  expect((await fetch(`${issuer}/admin`)).status).toBe(404);
  expect(server.seen).toEqual([]);
});

test("an origin that may not be contacted keeps its own address", async () => {
  const barred = async () => undefined;
  const logins = new LoginRelay(new URL("https://api.example/mcp"), new Tape(), () => {}, barred);
  await logins.readMetadata('{"authorization_servers":["https://inner.example"]}');
  expect(logins.forClient("authorization_servers", "https://inner.example")).toBe(
    "https://inner.example",
  );
});

test("a token that comes in a form, as some servers send it, stays out of the capture", async () => {
  const server = await startSeparateIssuer({ asForm: true });
  const { out, proxy } = await recorded(server);
  await logIn(proxy.url);
  const text = readFileSync(out, "utf8");
  expect(text).toContain("access_token=REDACTED");
  for (const secret of server.secrets) expect(text).not.toContain(secret);
});
