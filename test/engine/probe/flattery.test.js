// Each client here is built to draw a verdict that it has not earned.
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { probeClient, startProbe } from "../../../src/api/probe.ts";
import { QuirkyClient } from "../../support/clients/quirky.js";
import { complaintsIn, decided, quirky, resultIn, seenIn } from "../../support/probe.js";

const CHECK = "tools-list-changed";
const MAIN = { scenarios: ["main"] };

/** Connects a client, lets `behave` run it, and returns the report once the check is decided. */
async function watched(quirks, behave, { ms, check = CHECK, ...options } = {}) {
  const probe = await startProbe(options);
  const client = new QuirkyClient(probe.url, quirks);
  await client.connect();
  behave(client).catch(() => {});
  await decided(() => probe.report(), check, ms);
  const report = await probe.close();
  client.close();
  return report;
}

const polling = (gaps) => async (client) => {
  for (let round = 0; !client.closed; round++) {
    await client.list("tools");
    await sleep(gaps(round));
  }
};
const once = (client) => client.list("tools");

describe.concurrent("a read is a reaction only when the notification caused it", () => {
  test.for(["legacy", "modern"])(
    "a %s listener passes, with its measures",
    async (era, { expect }) => {
      const report = await watched([era], once);
      expect(resultIn(report, CHECK).verdict).toBe("pass");
      const { measures } = seenIn(report, CHECK);
      const path = era === "modern" ? "subscriptions/listen" : "GET stream";
      expect(measures).toMatchObject({ path, listsBefore: 1, listsAfter: measures.notifications });
      expect(measures.quietMs).toBeGreaterThanOrEqual(690);
      expect(measures.controlWindows).toBeGreaterThanOrEqual(2);
    },
  );

  test("a slow listener passes", async ({ expect }) => {
    const report = await watched([], (client) => {
      client.onChange = (kind) => sleep(1200).then(() => client.list(kind));
      return once(client);
    });
    expect(resultIn(report, CHECK).verdict).toBe("pass");
  });

  test("so does one that reads again half a second later", async ({ expect }) => {
    const report = await watched([], (client) => {
      client.onChange = (kind) =>
        client
          .list(kind)
          .then(() => sleep(500))
          .then(() => client.list(kind));
      return once(client);
    });
    expect(resultIn(report, CHECK)).toMatchObject({
      verdict: "pass",
      message: expect.stringMatching(/twice/),
    });
  });

  test("a first list that comes late is none", async ({ expect }) => {
    const report = await watched(["deaf"], (client) => sleep(1500).then(() => once(client)));
    expect(resultIn(report, CHECK).verdict).toBe("advisory");
    expect(seenIn(report, CHECK).measures).toMatchObject({ listsBefore: 1, listsAfter: 0 });
  });

  test("nor is one stray read just after the first notification", async ({ expect }) => {
    const report = await watched([], (client) => {
      client.onChange = () => ((client.onChange = () => {}), once(client));
      return once(client);
    });
    expect(resultIn(report, CHECK).verdict).toBe("advisory");
  });

  const RHYTHMS = {
    "every 150 ms": () => 150,
    "every 800 ms": () => 800,
    "every 2.8 s": () => 2800,
    "ever more slowly": (round) => 900 * 1.6 ** round,
    unevenly: (round) => [900, 1400, 600, 1100, 750][round % 5],
  };
  test.for(Object.keys(RHYTHMS))(
    "a client that polls %s does not pass",
    async (name, { expect }) => {
      const report = await watched(["deaf"], polling(RHYTHMS[name]), { ms: 20_000 });
      expect(resultIn(report, CHECK).verdict).toMatch(/advisory|inconclusive/);
      expect(seenIn(report, CHECK).measures?.listsAfter ?? 1).toBeGreaterThan(0);
    },
  );

  test("a client that polls and listens is not called deaf", async ({ expect }) => {
    const report = await watched(
      [],
      polling(() => 1200),
    );
    // A busy machine makes the rhythm uneven. The pass is tested on a simulated clock.
    expect(resultIn(report, CHECK).verdict).toMatch(/pass|inconclusive/);
  });

  test("re-reading everything for the tools is no reaction to the prompts", async ({ expect }) => {
    const everything = (client) => Promise.all(["tools", "prompts"].map((k) => client.list(k)));
    const behave = (client) => {
      client.onChange = (kind) => kind === "tools" && everything(client);
      return everything(client);
    };
    const report = await watched([], behave, { check: "prompts-list-changed" });
    expect(resultIn(report, CHECK).verdict).toBe("pass");
    expect(resultIn(report, "prompts-list-changed").verdict).toBe("advisory");
  });

  test("a client that no notification can reach is inconclusive", async ({ expect }) => {
    const result = resultIn(await watched(["no-stream"], once), CHECK);
    expect(`${result.verdict}: ${result.message}`).toMatch(/^inconclusive: .*no GET stream/);
  });
});

describe.concurrent("the report claims no more than it saw", () => {
  test("a lazy client is inconclusive, and an empty capabilities object is legal", async ({
    expect,
  }) => {
    const conditions = ["restricted mode"];
    const report = await probeClient(quirky("lazy,bare"), { ...MAIN, conditions });
    expect(resultIn(report, CHECK).verdict).toBe("inconclusive");
    expect(complaintsIn(report)).toEqual({});
    expect(seenIn(report, "serves-roots")).toMatchObject({
      declared: false,
      observed: "not tested",
    });
    expect(report).toMatchObject({ conditions, client: { name: "quirky", capabilities: {} } });
  });

  test("an attempt to connect gives no identity", async ({ expect }) => {
    const probe = await startProbe();
    const client = new QuirkyClient(probe.url);
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: client.info };
    await client.request("initialize", params);
    const report = await probe.close();
    expect(report.client).toBeUndefined();
    expect(report.problem.cause).toMatch(/No client has completed/);
    expect(resultIn(report, CHECK).verdict).toBe("inconclusive");
  });

  test("the right call is no pass when the client then loops", async ({ expect }) => {
    const report = await probeClient(quirky("loops"), MAIN);
    expect(resultIn(report, "no-loop").message).toMatch(/looping.*probe_progress/);
    expect(resultIn(report, "asks-for-progress").verdict).toBe("inconclusive");
  });

  test("our own limit blames nobody", async ({ expect }) => {
    const report = await probeClient(quirky("deaf,no-pong,one-page"), { ...MAIN, limitMs: 4000 });
    expect(complaintsIn(report)).toEqual({});
    expect(JSON.stringify([report.notes, report.problem])).toMatch(/own time limit ended main/);
  });

  test("an unfinished measurement has its counts, and says who ended it", async ({ expect }) => {
    const probe = await startProbe({ windowMs: 60_000 });
    const client = new QuirkyClient(probe.url);
    const notified = new Promise((resolve) => (client.onChange = resolve));
    await client.connect();
    await once(client);
    await notified;
    const report = await probe.close();
    client.close();
    expect(seenIn(report, CHECK).measures).toMatchObject({ path: "GET stream", notifications: 1 });
    expect(resultIn(report, CHECK).message).toMatch(/The probe was stopped first\.$/);
  });

  test("a client that we end has not left", async ({ expect }) => {
    const report = await probeClient(quirky("lazy"), MAIN);
    expect(resultIn(report, CHECK).message).toMatch(/The probe ended the run\.$/);
  });

  test("a client that waits for its model gets the limit that was given", async ({ expect }) => {
    const thinker = quirky("thinks,no-stream");
    const [hasty, patient] = await Promise.all([
      probeClient(thinker, { ...MAIN, windowMs: 500 }),
      probeClient(thinker, { ...MAIN, windowMs: 500, limitMs: 100_000 }),
    ]);
    expect(hasty.notes.join()).toMatch(/before it had called every tool.*--limit/);
    expect(resultIn(patient, "asks-for-progress").verdict).toBe("pass");
    expect(patient.notes.join()).not.toContain("--limit");
  });

  test("variations are tried on a running session, each with a control", async ({ expect }) => {
    const options = { check: "accepts-unknown-members" };
    const report = await watched(["strict-results"], once, options);
    expect(complaintsIn(report)).toEqual({ "accepts-unknown-members": "advisory" });
    for (const name of ["reads-sse-answers", "skips-sse-comments", "header-name-case"]) {
      expect(resultIn(report, name).verdict).toBe("pass");
    }
  });
});
