import { expect, test } from "vitest";
import { CHECKS } from "../../src/checks/index.ts";
import { FAULTS } from "../../src/checks/faults.ts";
import { FREEDOMS } from "../../src/checks/freedoms.ts";
import { ALWAYS_USED, NEVER_SEEN } from "../../src/checks/common/unswitched-freedoms.ts";
import { CLAUSES } from "../../src/checks/index.ts";
import { SIGNS } from "../tables/freedom-signs.js";

const permissions = CLAUSES.filter(
  ({ binds, sources }) =>
    ["server", "both"].includes(binds) && Object.values(sources).some((s) => s.level === "MAY"),
).map(({ id }) => id);
const unswitched = [...ALWAYS_USED, ...Object.keys(NEVER_SEEN)];

test("every check of a server has a fault that trips it", () => {
  const tripped = new Set(FAULTS.flatMap(({ trips }) => trips));
  // What trips a check of the launch is in a config, not in a server: test/tables/launch.test.js.
  // Those of settle take a dispute: test/support/disputes/.
  const ours = CHECKS.filter(
    ({ id, party }) => party !== "client" && !/^(launch|settle)\//.test(id),
  ).map(({ id }) => id);
  expect(ours.filter((id) => !tripped.has(id))).toEqual([]);
  expect([...tripped].filter((id) => !ours.includes(id))).toEqual([]);
});

test("all that a server is permitted to do has a freedom, or a reason to have none", () => {
  const switched = FREEDOMS.flatMap(({ permittedBy = [] }) => permittedBy.map(({ id }) => id));
  expect(permissions.filter((id) => ![...switched, ...unswitched].includes(id))).toEqual([]);
});

test("no reason is kept for a clause that is no permission", () => {
  expect(unswitched.filter((id) => !permissions.includes(id))).toEqual([]);
});

test.for([[FAULTS], [FREEDOMS]])("names are distinct (%#)", ([switches]) => {
  const names = switches.map(({ name }) => name);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test("every freedom has a sign by which the table sees it on the wire", () => {
  expect(Object.keys(SIGNS).sort()).toEqual(FREEDOMS.map(({ name }) => name).sort());
});
