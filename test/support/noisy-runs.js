// Checks through a noisy network, for scripts/noise.js and for the slice of it in test/tables.
import { noisyNetwork, seededNoise } from "./noisy-network.js";

/** Short, so that a run is. Half of the delays are longer. */
const TIMEOUT_MS = 1500;
const NEWEST = ["2025-11-25", "2026-07-28"];
const BROKEN = ["fail", "warn", "advisory"];

/** The conforming demos. `path` picks HTTP+SSE. */
export const CONFORMING = [
  { name: "demo" },
  { name: "demo with tasks", modules: ["tasks"] },
  { name: "demo in 2026-07-28", revision: "2026-07-28" },
  { name: "demo in 2025-06-18", revision: "2025-06-18" },
  { name: "demo in 2025-03-26", revision: "2025-03-26" },
  { name: "demo on HTTP+SSE", path: "/sse" },
  {
    name: "demo with OAuth",
    modules: ["oauth"],
    target: { headers: { Authorization: "Bearer mcp-witness-demo" } },
  },
  {
    name: "demo with OAuth and the login probes",
    modules: ["oauth"],
    target: { headers: { Authorization: "Bearer mcp-witness-demo" } },
    loginProbes: true,
  },
];

/** `source` has `check`, `startDemo` and `CHECKS`. */
export function noisyRuns({ check, startDemo, CHECKS }) {
  const timed = new Set(CHECKS.filter((one) => one.timed).map(({ id }) => id));

  async function through(url, seed, { target, ...options }) {
    const network = await noisyNetwork(url, seededNoise(seed, { longestMs: 2 * TIMEOUT_MS }));
    try {
      const all = { timeoutMs: TIMEOUT_MS, ...options };
      return { report: await check({ ...target, url: network.url }, all), network };
    } finally {
      network.close();
    }
  }

  async function onDemo({ path, ...switches }, seed, options) {
    const demo = await startDemo(switches);
    try {
      return await through(path ? new URL(path, demo.url).href : demo.url, seed, options);
    } finally {
      await demo.close();
    }
  }

  return {
    /** `wrong` are the failures, other than `ownFaults`. A server with a `url` is running already. */
    async conforming(
      { url, target, loginProbes, ownFaults = [], ...switches },
      seed,
      quick = true,
    ) {
      const options = { target, loginProbes, quick };
      const run = await (url ? through(url, seed, options) : onDemo(switches, seed, options));
      const failed = run.report.results.filter(({ verdict }) => verdict === "fail");
      return { ...run, wrong: failed.filter(({ check }) => !ownFaults.includes(check)) };
    },

    /** `wrong` are the passes of a check that the fault trips, and the failures of any other. */
    async faulty({ name, trips, transports = ["http"], revisions = NEWEST, needs }, seed) {
      const revision = NEWEST.some((one) => revisions.includes(one)) ? undefined : revisions.at(-1);
      const quick = !trips.some((id) => timed.has(id));
      const switches = { faults: [name], path: transports.includes("http") ? undefined : "/sse" };
      const run = await onDemo(switches, seed, { revision, quick, ...needs });
      const { results, problem } = run.report;
      const has = (id, verdicts) =>
        results.some(({ check, verdict }) => check === id && verdicts.includes(verdict));
      const missed = trips.filter((id) => !has(id, BROKEN));
      // A rule is skipped when the login that it would have judged is inconclusive.
      const lostLogin = (id) =>
        id.startsWith("auth/") && !has(id, ["pass"]) && has("auth/code-once", ["inconclusive"]);
      const passed = missed.filter(
        (id) => !problem && !has(id, ["inconclusive"]) && !lostLogin(id),
      );
      const wrong = results.filter(({ check, verdict }) =>
        trips.includes(check) ? passed.includes(check) : verdict === "fail",
      );
      return { ...run, wrong, caught: missed.length === 0 };
    },
  };
}

export const isOverNetwork = ({ transports = ["http"] }) =>
  transports.some((transport) => transport !== "stdio");
