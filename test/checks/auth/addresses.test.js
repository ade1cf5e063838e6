// Nothing here opens a connection or asks DNS: the resolver and the link are the test's own.
import { describe, expect, it } from "vitest";
import { AddressGuard, reachOf } from "../../../src/client/oauth/addresses.ts";
import { Documents } from "../../../src/client/oauth/documents.ts";

const PUBLIC = "203.0.113.7";
const NAMES = {
  "mcp.test": [PUBLIC],
  "login.test": [PUBLIC],
  "intranet.test": ["10.1.2.3"],
  "mixed.test": [PUBLIC, "192.168.0.9"],
};

async function resolve(name) {
  if (!NAMES[name]) throw new Error("ENOTFOUND");
  return NAMES[name].map((address) => ({ address, family: 4 }));
}

/** Fetches `url` for a server at `target`, and returns the result and what would have been sent. */
async function fetched(target, url, redirects = {}) {
  const sent = [];
  const send = (request) => {
    sent.push(request);
    const location = redirects[request.url];
    const [status, headers] = location ? [302, [["Location", location]]] : [200, []];
    return {
      status,
      headers,
      body: "{}",
      exchange: { ending: "complete" },
      until() {},
      close() {},
    };
  };
  const result = await new Documents({ send }, new AddressGuard(new URL(target), resolve), 1).get(
    url,
  );
  return { ...result, sent };
}

it.each([
  ["public", [PUBLIC, "172.32.0.1", "2001:db8::1", "::ffff:203.0.113.7", "64:ff9b::cb00:7107"]],
  [
    "private",
    [
      "10.0.0.1",
      "127.9.9.9",
      "0.0.0.0",
      "172.31.0.1",
      "100.64.0.1",
      "::1",
      "::",
      "fd00::1",
      "::ffff:a00:1",
      "64:ff9b::a00:1",
      "64:ff9b::1",
    ],
  ],
  ["link-local", ["169.254.0.1", "fe80::1%eth0", "::ffff:169.254.0.1"]],
])("knows what is %s", (reach, addresses) => {
  expect(addresses.map(reachOf)).toEqual(addresses.map(() => reach));
});

describe("a public server's pointer", () => {
  it.each([
    "https://intranet.test/",
    "https://mixed.test/",
    "https://unknown.test/",
    "http://localhost:9/",
    "http://app.localhost/",
    "http://0x0a000001/",
    "http://[::ffff:10.0.0.1]/",
    "http://mcp.test@10.0.0.1/",
  ])("to %s is not followed", async (url) => {
    expect(await fetched("https://mcp.test/mcp", url)).toMatchObject({ kind: "unknown", sent: [] });
  });

  it("is not followed through a redirect either", async () => {
    const url = "https://mcp.test/metadata";
    const { kind, why, sent } = await fetched("https://mcp.test/mcp", url, {
      [url]: "https://intranet.test/",
    });
    expect({ kind, sent: sent.length }).toEqual({ kind: "unknown", sent: 1 });
    expect(why).toContain("private address");
  });

  it("is not followed to a file", async () => {
    expect(await fetched("https://mcp.test/mcp", "file:///metadata.json")).toMatchObject({
      kind: "absent",
      sent: [],
    });
  });

  it("to a public name is tied to the address that was vetted", async () => {
    const { kind, sent } = await fetched("https://mcp.test/mcp", "https://login.test/");
    expect({ kind, anonymous: sent[0].anonymous }).toEqual({ kind: "found", anonymous: true });
    const pinned = await new Promise((done) =>
      sent[0].lookup("login.test", {}, (_, address) => done(address)),
    );
    expect(pinned).toBe(PUBLIC);
  });

  it("is given up in a circle of redirects", async () => {
    const url = "https://login.test/";
    expect((await fetched("https://mcp.test/mcp", url, { [url]: url })).sent).toHaveLength(4);
  });
});

it("takes a target that it cannot resolve for a public one", async () => {
  expect((await fetched("https://unknown.test/", "https://intranet.test/")).sent).toEqual([]);
});

it("lets a private server point to a private address, but not to a link-local one", async () => {
  expect((await fetched("http://localhost:9/", "https://intranet.test/")).kind).toBe("found");
  expect((await fetched("http://localhost:9/", "http://[fe80::1]/")).sent).toEqual([]);
});
