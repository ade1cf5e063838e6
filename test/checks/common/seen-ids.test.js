import fc from "fast-check";
import { expect, it } from "vitest";
import { SeenIds } from "../../../src/checks/common/seen-ids.ts";

it("agrees with a plain set", () => {
  const ids = [-1, 0, 1, 2, 3, 4, 1.5, "1", "a", null];
  const event = { session: { id: 1, transport: "http" } };
  const steps = fc.array(
    fc.tuple(fc.constantFrom("add", "add", "delete"), fc.constantFrom(...ids)),
    { maxLength: 30 },
  );
  const property = fc.property(steps, (changes) => {
    const [seen, plain] = [new SeenIds(), new Set()];
    for (const [change, id] of changes) {
      seen[change](event, id);
      plain[change](id);
    }
    expect(ids.filter((id) => seen.has(event, id))).toEqual(ids.filter((id) => plain.has(id)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
