// Programs use these names, so a later release may add to them and never drop one.
import { expect, test } from "vitest";
import { root } from "../support/command.js";
import { surfaceOf } from "../support/surface.js";
import released from "./names-0.1.0.json";

const current = await surfaceOf(root);

test.each(Object.keys(released))("the %s of release 0.1.0 all still exist", (kind) => {
  expect(released[kind].length).toBeGreaterThan(0);
  expect(released[kind].filter((name) => !current[kind].includes(name))).toEqual([]);
});
