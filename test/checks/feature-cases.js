import { expect } from "vitest";
import { Traffic } from "../support/traffic.js";
import { featuresRules } from "./sets.js";

export const MODERN = "2026-07-28";
export const HINTS = { ttlMs: 0, cacheScope: "public" };

/** What the rules hold against the server, as "verdict check". */
export function found(play, revision = "2025-11-25", { transport = "stdio", ...options } = {}) {
  const traffic = new Traffic();
  play(traffic[transport](revision, options), traffic);
  const results = traffic.judge(featuresRules);
  expect(results.filter(({ message }) => message.includes("a bug in"))).toEqual([]);
  const breaches = traffic.breaches(featuresRules).filter(({ party }) => party === "server");
  return Object.defineProperty(
    breaches.map(({ verdict, check }) => `${verdict} ${check}`),
    "first",
    { value: breaches[0] },
  );
}

export const tool = (more) => ({ name: "t", inputSchema: { type: "object" }, ...more });
export const listing =
  (...tools) =>
  (session) =>
    session.ask("tools/list", {}, { result: { tools, ...HINTS } });
