import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Watcher } from "../../src/client/watch/watcher.ts";
import { startDemo } from "../../src/api/demo.ts";
import { editCapabilities, onMethod } from "../../src/server/demo/wrap.ts";
import { bin, start, witness } from "../support/command.js";
import { cutterFor } from "../support/cutter.js";

const URI = "orders://notes";
const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 2 });

/** A demo behind a cutter, whose one note can be changed, and which can be restarted. */
async function stage(options) {
  const book = { holds: [], notes: [0] };
  let demo = await startDemo({ ...options, book });
  onTestFinished(() => demo.close());
  const cutter = await cutterFor(demo.url);
  return {
    cutter,
    truth: () => JSON.stringify(book.notes),
    change() {
      book.notes[0]++;
      demo.server.resourceUpdated(URI);
    },
    async restart() {
      await demo.close();
      demo = await startDemo({ ...options, book });
      cutter.target = demo.url;
    },
  };
}

async function watching(target, options) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const watcher = new Watcher(target, {
    resources: [URI],
    firstWaitMs: 4,
    longestWaitMs: 20,
    onEvent,
    ...options,
  });
  const running = watcher.run();
  onTestFinished(() => watcher.stop());
  const of = (kind) => events.filter(({ event }) => event === kind);
  await Promise.race([running, soon(() => expect(watcher.value(URI)).toBeDefined())]);
  return {
    watcher,
    of,
    reaches: (text) => soon(() => expect(watcher.value(URI)?.[0].text).toBe(text)),
  };
}

describe.each(["2026-07-28", "2025-11-25", "2024-11-05"])("in %s", (revision) => {
  test("a change is caught by notification, and one during a cut by re-reading", async () => {
    const { cutter, change } = await stage({ revision });
    const { watcher, of, reaches } = await watching({ url: cutter.url });
    change();
    await reaches("[1]");
    cutter.down = true;
    cutter.cut();
    await soon(() => expect(of("disconnected")).not.toEqual([]));
    change();
    await sleep(50);
    cutter.down = false;
    await reaches("[2]");
    expect(of("change").map(({ via }) => via)).toEqual(["notification", "re-read"]);
    expect(watcher.counts).toMatchObject({ notification: 1, reRead: 1 });
  });

  test("a restart brings a new session, whose notifications work", async () => {
    const { cutter, change, restart } = await stage({ revision });
    const { of, reaches } = await watching({ url: cutter.url });
    await restart();
    await soon(() => expect(of("connected").at(1)).toMatchObject({ sameSession: false }));
    change();
    await reaches("[1]");
    expect(of("change")).toMatchObject([{ via: "notification" }]);
  });

  test("a stream that goes silent is given up", async () => {
    const { cutter, change } = await stage({ revision });
    const { of, reaches } = await watching(
      { url: cutter.url },
      { silenceMs: 500, timeoutMs: 2000 },
    );
    cutter.stall();
    change();
    await reaches("[1]");
    expect(of("disconnected")[0].reason).toMatch(/silent/);
  });

  test("a change just after the first read is not lost", async () => {
    let reads = 0;
    const late = onMethod("resources/read", async (_, proceed) => {
      const result = await proceed();
      if (++reads === 1) change();
      return result;
    });
    const { cutter, change } = await stage({ revision, modules: [late] });
    const { of, reaches } = await watching({ url: cutter.url });
    await reaches("[1]");
    expect(of("change")).toMatchObject([{ via: "notification" }]);
  });
});

test("missed keep-alives show a silence long before the default limit", async () => {
  const { cutter } = await stage({ keepAliveMs: 100 });
  const { of } = await watching({ url: cutter.url });
  await sleep(1500);
  cutter.stall();
  await soon(() => expect(of("disconnected")).not.toEqual([]));
  expect(Number(/silent for ([\d.]+) s/.exec(of("disconnected")[0].reason)[1])).toBeLessThan(30);
});

test.each([
  ["2026-07-28", editCapabilities(({ resources }) => delete resources.subscribe)],
  ["2025-11-25", { setup: ({ http }) => (http.getStream = false) }],
])("a server that announces nothing is read at intervals (%s)", async (revision, layer) => {
  const { cutter, change } = await stage({ revision, modules: [layer] });
  const { of, reaches } = await watching({ url: cutter.url }, { pollMs: 50 });
  change();
  await reaches("[1]");
  expect([of("change"), of("notice").length]).toMatchObject([[{ via: "re-read" }], 1]);
});

test.each(["2026-07-28", "2025-11-25"])(
  "over 300 seeded cuts and restarts in %s it always ends on the server's value, in flat memory",
  { timeout: 400_000 },
  async (revision) => {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const heap = async () => (
      collect(),
      await sleep(100),
      collect(),
      process.memoryUsage().heapUsed
    );
    const { cutter, change, restart, truth } = await stage({ revision });
    // No event is kept, and nothing is polled for, so only the watcher's own logic can pass.
    const { watcher, reaches } = await watching(
      { url: cutter.url },
      { onEvent: undefined, pollMs: 1e9, silenceMs: 1e9 },
    );
    const steps = { change, wait: () => sleep(3), cut: cutter.cut };
    const around = fc.array(fc.constantFrom(...Object.keys(steps)), { maxLength: 4 });
    const rounds = fc.sample(fc.tuple(around, fc.boolean(), around), { seed: 6, numRuns: 300 });
    let early;
    for (const [index, [before, restarts, after]] of rounds.entries()) {
      for (const step of before) await steps[step]();
      await (restarts ? restart() : cutter.cut());
      change();
      for (const step of after) await steps[step]();
      await reaches(truth());
      if (index === 99) early = await heap();
    }
    expect(watcher.counts.reconnects).toBeGreaterThan(200);
    // The servers and the test share this heap.
    expect((await heap()) - early).toBeLessThan(1_500_000);
  },
);

test.each(["2026-07-28", "2025-11-25"])(
  "on stdio in %s, a server that exits is started again",
  async (revision) => {
    const serve = JSON.stringify([
      process.execPath,
      bin,
      "demo",
      "serve",
      "--stdio",
      "--revision",
      revision,
    ]);
    // The server leaves soon after its first read.
    const script = `process.argv = ${serve};
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (text, ...rest) => (String(text).includes('"contents"') && setTimeout(process.exit, 200), write(text, ...rest));
    import(require("url").pathToFileURL(process.argv[1]));`;
    const { of } = await watching({ command: [process.execPath, "-e", script] });
    await soon(() => expect(of("connected").length).toBeGreaterThan(1));
    expect(of("notice")).toEqual([]);
  },
);

test("the command prints an object a line, and its counts when it is stopped", async () => {
  const { cutter, change } = await stage({});
  const { child, output, done } = start(process.execPath, [
    bin,
    "watch",
    "--resource",
    URI,
    "--format",
    "json",
    cutter.url,
  ]);
  onTestFinished(() => child.kill());
  await soon(() => expect(output.stdout).toContain("connected"));
  change();
  await soon(() => expect(output.stdout).toContain("change"));
  child.kill("SIGINT");
  const { code, stdout } = await done;
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { event: "value", uri: URI },
    { event: "connected" },
    { event: "change", uri: URI, via: "notification", contents: [{ text: "[1]" }] },
    { event: "summary", notification: 1, reRead: 0 },
  ]);
});

test.each(["2026-07-28", "2025-11-25"])(
  "an unknown resource gets the list of those there are (%s)",
  async (revision) => {
    const { cutter } = await stage({ revision });
    const { code, stderr } = await witness(["watch", "--resource", "orders://note", cutter.url]);
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/no resource "orders:\/\/note"[^]*offers: orders:\/\/notes, /),
    ]);
  },
);
