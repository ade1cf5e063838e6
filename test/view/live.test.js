import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startLiveViewer } from "../../src/view/live.ts";
import { scratch, witnessListening } from "../support/command.js";
import { demoUrl } from "../support/demo.js";

test("the live page is served only at its secret address, and to no other origin", async () => {
  const viewer = await startLiveViewer({ file: "session.jsonl" });
  onTestFinished(() => viewer.close());
  const { origin, hostname } = new URL(viewer.url);
  const status = async (url, options) => {
    const response = await fetch(url, options);
    await response.body.cancel();
    return response.status;
  };
  expect(hostname).toBe("127.0.0.1");
  expect(await status(viewer.url)).toBe(200);
  expect(await status(`${viewer.url}updates`, { headers: { origin } })).toBe(200);
  expect(await status(`${viewer.url}updates`, { headers: { origin: "http://127.0.0.1:1" } })).toBe(
    403,
  );
  expect(await status(`${origin}/`)).toBe(403);
  expect(await status(`${origin}/updates`)).toBe(403);
  expect(await status(`${origin}/${"A".repeat(32)}/updates`)).toBe(403);
});

test("record --view sends each exchange without its secrets, and says when it ends", async () => {
  const out = join(scratch(), "session.jsonl");
  const args = ["record", "--view", "--out", out, await demoUrl()];
  // With these, the opener of a Linux desktop starts no real browser.
  const env = { BROWSER: "true", DISPLAY: "", WAYLAND_DISPLAY: "", XDG_CURRENT_DESKTOP: "" };
  const recorder = await witnessListening(args, { env });
  const shownAt = () => /shown at\s+(\S+)/.exec(recorder.output.stderr)?.[1];
  await expect.poll(shownAt, { timeout: 20_000 }).toBeDefined();
  const updates = (await fetch(`${shownAt()}updates`)).text();
  const token = "k7Qw9ZrT2mVx8LpB4nYc";
  const answer = await fetch(recorder.url, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  });
  await answer.text();
  expect((await recorder.stop()).code).toBe(0);
  expect(await updates).toMatch(/Bearer REDACTED[^]*"method":"ping"[^]*"last":true/);
  expect(await updates).not.toContain(token);
});
