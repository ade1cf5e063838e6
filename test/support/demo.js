import { onTestFinished } from "vitest";
import { check } from "../../src/api/check.ts";
import { startDemo } from "../../src/api/demo.ts";
import { bin } from "./command.js";

const BROKEN = ["fail", "warn", "advisory"];

/** The results that say that something is wrong. */
export const complaints = (report) => report.results.filter((r) => BROKEN.includes(r.verdict));

/** "verdict id", sorted, for each complaint. */
export const verdicts = (report) =>
  complaints(report)
    .map((r) => `${r.verdict} ${r.check}`)
    .sort();

export const fails = (report) => verdicts(report).filter((line) => line.startsWith("fail"));

export const resultOf = (report, id) => report.results.find(({ check }) => check === id);

/** The URL of a demo that lasts until the test ends. */
export async function demoUrl(options) {
  const { url, close } = await startDemo(options);
  onTestFinished(close);
  return url;
}

export function demoCommand({ revision, faults = [], freedoms = [], modules = [] } = {}) {
  const flags = Object.entries({ fault: faults, freedom: freedoms, module: modules }).flatMap(
    ([flag, names]) => names.flatMap((name) => [`--${flag}`, name]),
  );
  const only = revision ? ["--revision", revision] : [];
  return [process.execPath, bin, "demo", "serve", "--stdio", ...only, ...flags];
}

/** Runs `use` with the target of a demo. Over HTTP, switches may be objects. */
export async function withDemo(transport, switches, use, start = startDemo) {
  if (transport === "stdio") return use({ command: demoCommand(switches) });
  const demo = await start(switches);
  try {
    return await use({ url: transport === "sse" ? new URL("/sse", demo.url).href : demo.url });
  } finally {
    await demo.close();
  }
}

/** Checks the demo. `options.target` adds to the target. */
export const checkDemo = (transport, switches = {}, { target, ...options } = {}) =>
  withDemo(transport, switches, (demo) => check({ ...demo, ...target }, options));
