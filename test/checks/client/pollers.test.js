// Seeded clients on a simulated clock: no rhythm of polling may pass for listening.
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { main } from "../../../src/checks/client/main-scenario.ts";
import { ScenarioRun } from "../../../src/engine/probe/scenario-run.ts";
import { Habits } from "../../../src/engine/judge/habits.ts";
import { ServerSession } from "../../../src/server/kit/session.ts";
import { toolsListChanged } from "../../../src/checks/client/lists/list-changed.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** What the probe makes of a client that polls after these gaps, and reacts after this delay. */
async function observed({ gaps = [], delayMs }) {
  const settings = {
    scripted: false,
    windowMs: 2500,
    rules: [],
    habits: new Habits(),
    onChange() {},
  };
  const scenarioRun = new ScenarioRun(main, settings);
  const session = new ServerSession();
  let id = 0;
  const send = (message) =>
    scenarioRun.server.receive(JSON.stringify({ jsonrpc: "2.0", ...message }), session.route);
  const list = () => send({ id: ++id, method: "tools/list" });
  const deliver = (text) => {
    if (delayMs !== undefined && text.includes("tools/list_changed")) setTimeout(list, delayMs);
  };
  session.route = { transport: "stdio", session, deliver };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: {} };
  await send({ id, method: "initialize", params });
  await send({ method: "notifications/initialized" });
  const poll = (round) => {
    void list();
    if (gaps.length > 0) setTimeout(poll, gaps[round % gaps.length], round + 1);
  };
  poll(0);
  const outcome = () => scenarioRun.connections[0].outcomes.get(toolsListChanged);
  for (let second = 0; second < 90 && outcome()?.open !== undefined; second++) {
    await vi.advanceTimersByTimeAsync(1000);
  }
  const { kind } = outcome();
  scenarioRun.end("stopped");
  vi.clearAllTimers();
  return kind;
}

async function tally(clients) {
  const counts = { held: 0, broken: 0, inconclusive: 0 };
  for (const client of clients) counts[await observed(client)]++;
  return counts;
}

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 1, numRuns });

test("a steady poller never passes, and is mostly recognised", async () => {
  const counts = await tally(sample(between(100, 4500), 200).map((gap) => ({ gaps: [gap] })));
  expect(counts.held).toBe(0);
  expect(counts.broken).toBeGreaterThan(180);
});

test("nor does one whose gaps stray by half their length", async () => {
  const shares = fc.array(between(50, 150), { minLength: 40, maxLength: 40 });
  const clients = sample(fc.tuple(between(200, 3000), shares), 500).map(([gap, percents]) => ({
    gaps: percents.map((percent) => (gap * percent) / 100),
  }));
  expect(await tally(clients)).toMatchObject({ held: 0 });
});

test("a listener passes, whatever its delay within the window", async () => {
  const clients = sample(between(0, 2400), 100).map((delayMs) => ({ delayMs }));
  expect(await tally(clients)).toMatchObject({ held: 100 });
});

test("a listener that also polls is never called deaf", async () => {
  const clients = sample(fc.tuple(between(100, 4500), between(0, 400)), 200);
  const counts = await tally(clients.map(([gap, delayMs]) => ({ gaps: [gap], delayMs })));
  expect(counts.broken).toBe(0);
  expect(counts.held).toBeGreaterThan(150);
});

test.each([800, 1200, 2000])("a listener that also polls every %i ms passes", async (gap) => {
  expect(await observed({ gaps: [gap], delayMs: 20 })).toBe("held");
});
