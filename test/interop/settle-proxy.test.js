import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { exitCodeOf, replay, settle } from "../../src/index.ts";
import { run, scratch, start } from "../support/command.js";
import {
  caseSensitive,
  needsHandshake,
  needsSession,
  skipsInitialized,
} from "../support/disputes/cases.js";
import { recorded, recordedTalk } from "../support/disputes/client.js";
import { startShop } from "../support/disputes/shop-http.js";

async function nginxBefore(url, directives = "") {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  const folder = scratch();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${folder};`,
  );
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid ${folder}/pid; events {}
     http { access_log off; ${temporary.join(" ")}
       server { listen 127.0.0.1:${port}; location / { proxy_pass ${new URL(url).origin}; ${directives} } } }`,
  );
  const { child, done } = start("nginx", ["-e", "stderr", "-c", join(folder, "nginx.conf")], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  onTestFinished(() => (child.kill(), done));
  await vi.waitFor(() => once(connect(port, "127.0.0.1").end(), "connect"), 20_000);
  return `http://127.0.0.1:${port}/mcp`;
}

async function shopWith(quirk) {
  const shop = await startShop(quirk);
  onTestFinished(shop.close);
  return shop.url;
}

const FAULTS = [
  ['proxy_set_header Mcp-Session-Id "";', "the proxy drops the Mcp-Session-Id header of requests"],
  ["proxy_hide_header Mcp-Session-Id;", "the proxy drops the Mcp-Session-Id header of answers"],
];

async function expectBundle(out, faulty, mended) {
  for (const [url, code] of [
    [faulty, 1],
    [mended, 0],
  ]) {
    expect(await run("sh", [join(out, "repro.sh"), url])).toMatchObject({ code });
    expect(exitCodeOf(await replay([out], { against: { url } }))).toBe(code);
  }
}

test.for(FAULTS)(
  "nginx with %s is named by the server's own URL",
  async ([directive, description]) => {
    const origin = await shopWith(needsSession);
    const url = await nginxBefore(origin, directive);
    const file = await recordedTalk(url);
    const blind = await settle(file, { against: { url } });
    expect(blind.settlement.party).toBe("undetermined");

    const out = scratch();
    const report = await settle(file, { against: { url }, upstream: { url: origin }, out });
    expect(report.settlement).toMatchObject({
      party: "intermediary",
      differences: [{ description }],
    });
    expect(exitCodeOf(report)).toBe(1);
    await expectBundle(out, url, await nginxBefore(origin));
  },
);

test.for(FAULTS)(
  "nginx with %s is named by a capture from behind it",
  async ([directive, description]) => {
    let file;
    const upstream = await recorded(await shopWith(needsSession), async (behind) => {
      file = await recordedTalk(await nginxBefore(behind, directive));
    });
    const { settlement } = await settle(file, { upstream });
    expect(settlement).toMatchObject({ party: "intermediary", differences: [{ description }] });
  },
);

test("a rule of nginx that answers by itself is narrowed to what trips it", async () => {
  const origin = await shopWith();
  const url = await nginxBefore(origin, "if ($http_sec_fetch_mode) { return 444; }");
  const out = scratch();
  const { settlement } = await settle(await recordedTalk(url), {
    against: { url },
    upstream: { url: origin },
    out,
  });
  expect(settlement).toMatchObject({
    party: "intermediary",
    differences: [{ description: expect.stringContaining("Sec-Fetch-Mode") }],
  });
  await expectBundle(out, url, await nginxBefore(origin));
});

test.for([
  ["server", caseSensitive, {}, "proxy_set_header mcp-session-id $http_mcp_session_id;"],
  ["server", ({ headers }) => headers["accept-language"] && { status: 500, html: "<p>" }, {}, ""],
  ["client", needsHandshake, { steps: skipsInitialized }, ""],
])("an innocent nginx leaves the fault with the %s", async ([party, quirk, client, directive]) => {
  const origin = await shopWith(quirk);
  const url = await nginxBefore(origin, directive);
  const { settlement } = await settle(await recordedTalk(url, client), {
    against: { url },
    upstream: { url: origin },
  });
  expect(settlement.party, settlement.ruling).toBe(party);
});
