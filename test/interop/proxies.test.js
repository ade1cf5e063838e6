import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Watcher } from "../../src/client/watch/watcher.ts";
import { startDemo } from "../../src/api/demo.ts";
import { editAnswer, setHeader } from "../../src/server/demo/wrap.ts";
import { witness } from "../support/command.js";
import { behindCaddy, behindNginx } from "../support/proxies.js";

const withoutAccel = editAnswer((answer) =>
  Object.assign(answer, setHeader(answer, "X-Accel-Buffering", undefined)),
);

async function demoWith({ accel = true, keepAliveMs = 0 }) {
  const demo = await startDemo({ keepAliveMs, modules: accel ? [] : [withoutAccel] });
  onTestFinished(() => demo.close());
  return demo;
}

/** Runs one check through a proxy. The figures that it prints are those of docs/proxies.md. */
async function diagnose({ task }, check, url, ...flags) {
  const { code, stdout } = await witness([
    "check",
    "--streams",
    "--format",
    "json",
    "--only",
    check,
    ...flags,
    url,
  ]);
  expect(code).toBe(0);
  const { results, timelines } = JSON.parse(stdout);
  const [{ events }] = timelines.filter(({ label }) => !label.includes("direct"));
  const at = (wanted) => events.find(({ kind }) => kind === wanted)?.at ?? "never";
  console.log(`${task.name}: first event ${at("event")}, result ${at("result")}, cut ${at("cut")}`);
  return results.find((result) => result.check === check);
}

const blames = (name, setting) => ({
  verdict: "advisory",
  party: "intermediary",
  message: expect.stringContaining(name),
  fix: expect.stringContaining(setting),
});
const PASS = { verdict: "pass" };
const MODERN = ["--revision", "2026-07-28"];
const nginx = (settings) => (url) => behindNginx(url, settings);
const caddy = (settings) => (url) => behindCaddy(url, settings);
const CADDY_TIMEOUT = { proxy: "transport http {\nread_timeout 2s\n}" };

describe("delivery", () => {
  test.for([
    ["nginx, defaults", nginx(), false, blames("nginx", "proxy_buffering off")],
    ["nginx, X-Accel-Buffering", nginx(), true, PASS],
    ["nginx, proxy_buffering off", nginx("proxy_buffering off;"), false, PASS],
    ["Caddy, defaults", caddy(), false, PASS],
    ["Caddy, X-Accel-Buffering", caddy(), true, PASS],
    ["Caddy, encode gzip", caddy({ site: "encode gzip" }), false, PASS],
    [
      "Caddy, buffer_responses",
      caddy({ proxy: "buffer_responses" }),
      false,
      blames("Caddy", "buffer_responses"),
    ],
    [
      "Caddy, buffer_responses, X-Accel-Buffering",
      caddy({ proxy: "buffer_responses" }),
      true,
      blames("Caddy", "buffer_responses"),
    ],
  ])("%s", async ([, behind, accel, expected], context) => {
    const { url } = await demoWith({ accel });
    expect(
      await diagnose(context, "streams/delivery", await behind(url), "--direct", url, ...MODERN),
    ).toMatchObject(expected);
  });

  test("without --direct, in the legacy era, nginx is only suspected", async (context) => {
    const url = await behindNginx((await demoWith({ accel: false })).url);
    const result = await diagnose(context, "streams/delivery", url, "--revision", "2025-11-25");
    expect(result).toMatchObject(blames("probably by nginx", "X-Accel-Buffering: no"));
  });
});

describe("a quiet stream", () => {
  test.for([
    ["nginx, 2 s", nginx("proxy_read_timeout 2s;"), {}, blames("nginx", "proxy_read_timeout")],
    ["nginx, 2 s, keep-alives", nginx("proxy_read_timeout 2s;"), { keepAliveMs: 500 }, PASS],
    [
      "nginx, 2 s, keep-alives, buffered",
      nginx("proxy_read_timeout 2s;"),
      { keepAliveMs: 500, accel: false },
      blames("nginx", "proxy_buffering off"),
    ],
    ["nginx, 60 s", nginx("proxy_read_timeout 60s;"), {}, PASS],
    ["Caddy, defaults", caddy(), {}, PASS],
    ["Caddy, 2 s", caddy(CADDY_TIMEOUT), {}, blames("Caddy", "read_timeout")],
    ["Caddy, 2 s, keep-alives", caddy(CADDY_TIMEOUT), { keepAliveMs: 500 }, PASS],
  ])("%s", async ([, behind, server, expected], context) => {
    const { url } = await demoWith(server);
    const flags = ["--idle", "5", "--direct", url, ...MODERN];
    expect(await diagnose(context, "streams/idle", await behind(url), ...flags)).toMatchObject(
      expected,
    );
  });
});

test.for(["2026-07-28", "2025-11-25"])(
  "watch finds a change though nginx holds its stream back (%s)",
  async (revision) => {
    const demo = await demoWith({ accel: false });
    const events = [];
    const options = {
      resources: ["orders://notes"],
      revision,
      pollMs: 200,
      onEvent: (event) => events.push(event),
    };
    const watcher = new Watcher({ url: await behindNginx(demo.url) }, options);
    void watcher.run();
    onTestFinished(() => watcher.stop());
    await vi.waitFor(() => expect(events.at(-1)?.message).toMatch(/holding it back/), 30_000);
    demo.book.notes.push(1);
    demo.server.resourceUpdated("orders://notes");
    await vi.waitFor(() => expect(watcher.counts.reRead).toBe(1), 30_000);
  },
);
