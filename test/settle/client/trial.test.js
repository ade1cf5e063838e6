import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../../src/settle/load.ts";
import { root, witness } from "../../support/command.js";
import { fixedServer, toolsOf } from "../../support/fixed-server.js";

const PICKY = join(root, "test/support/clients/picky.js");
const picky = (weakness, blank = "{url}") => [process.execPath, PICKY, weakness, blank];

test(
  "the member that a client fails on is named, and the rules say whose fault it is",
  { timeout: 120_000 },
  async () => {
    const { url } = await fixedServer({
      results: { "tools/list": { tools: toolsOf(1), nextCursor: null } },
    });
    const { settlement, results } = await settle(undefined, {
      client: picky("strict"),
      against: { url },
      repeat: 1,
    });
    expect(settlement.party).toBe("server");
    expect(settlement.differences).toMatchObject([
      { description: expect.stringContaining('"nextCursor": null') },
    ]);
    expect(results).toMatchObject([{ verdict: "fail", party: "server" }]);
  },
);

test("a client that works is ruled on after one run", async () => {
  const { url } = await fixedServer();
  const { settlement } = await settle(undefined, { client: picky("none"), against: { url } });
  expect(settlement).toMatchObject({ party: "none", replays: 1 });
});

test.each([
  [["--client", "true {url}"], /no session to put the client on trial/, 2],
  [["--client", "true", "--against", "http://127.0.0.1:9/mcp"], /Put \{url\}/, 2],
  [["--client", "true {url}", "--", "node"], /Put \{command\}/, 2],
  [["--client", "true {url}", "--fail-on-output", "("], /regular expression/, 2],
  [
    ["--client", "no-such-client {url}", "--against", "http://127.0.0.1:9/mcp"],
    /never contacted the server/,
    3,
  ],
])("settle %j says what is wrong", async (args, message, code) => {
  const ran = await witness(["settle", ...args]);
  expect(ran.stdout + ran.stderr).toMatch(message);
  expect(ran.code).toBe(code);
});
