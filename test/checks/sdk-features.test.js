// The checks of features, on servers that the official SDKs build.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { resultOf, verdicts } from "../support/demo.js";
import { featureExperimentIds, featuresRules } from "./sets.js";

const server = fileURLToPath(new URL("rich-server.js", import.meta.url));
const only = [
  ...featuresRules.filter(({ party }) => party === "server").map(({ id }) => id),
  ...featureExperimentIds,
];
const checkSdk = (major, options) =>
  check({ command: [process.execPath, server, major] }, { only, ...options });

const BOTH = [
  "advisory tools/misspelt-argument",
  "warn pagination/invalid-cursor",
  "warn resources/not-found",
];

test.each([
  [
    "1",
    [
      ...BOTH,
      "advisory tools/schema-dialect",
      "warn completion/missing-argument",
      "warn logging/invalid-level",
    ],
  ],
  ["2", BOTH],
])("SDK %s.x breaks no MUST", async (major, expected) => {
  const report = await checkSdk(major, { quick: true });
  expect(verdicts(report)).toEqual(expected.toSorted());
  for (const id of ["shape/server-messages", "tools/schema-valid", "tools/structured-content"]) {
    expect(resultOf(report, id).verdict, id).toBe("pass");
  }
});

test("an experiment with a process of its own can run alone", async () => {
  const report = await checkSdk("2", { only: ["lists/same-for-all"], revision: "2026-07-28" });
  expect(resultOf(report, "lists/same-for-all").verdict).toBe("pass");
});
