import { expect, test } from "vitest";
import { oneResultPerCause } from "../../src/engine/judge/causes.ts";
import { Traffic } from "../support/traffic.js";
import { protocolRules } from "./sets.js";

/**
 * Each case is `[what, opening, act, expected]`. The opening is a transport and perhaps a revision.
 * `expected` lists everything that the protocol's rules report, as "verdict check".
 */
export function cases(table) {
  test.each(table)("%s", (_, opening, act, expected) => {
    const [transport, revision] = opening.split(" ");
    const traffic = new Traffic();
    act(traffic[transport](revision), traffic);
    const results = oneResultPerCause(traffic.judge(protocolRules), protocolRules);
    const reported = results.filter(({ verdict }) => verdict !== "pass" && verdict !== "skip");
    expect(reported.map(({ verdict, check }) => `${verdict} ${check}`).sort()).toEqual(expected);
  });
}
