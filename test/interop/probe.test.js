import { expect, test } from "vitest";
import { probeClient } from "../../src/api/probe.ts";
import { NODE_HOSTS, PYTHON_HOST, resultIn } from "../support/probe.js";

const HOSTS = { ...NODE_HOSTS, Python: PYTHON_HOST };

test.for(Object.keys(HOSTS))("%s is told apart with a handler and without", async (name) => {
  const reports = await Promise.all([
    probeClient([...HOSTS[name], "listens", "{url}"]),
    probeClient([...HOSTS[name], "deaf", "{url}"], { scenarios: ["main"] }),
  ]);
  const verdicts = (check) => reports.map((report) => resultIn(report, check).verdict);
  expect(verdicts("tools-list-changed")).toEqual(["pass", "advisory"]);
  expect(verdicts("serves-elicitation")).toEqual(["pass", "pass"]);
  expect(verdicts("reads-sse-answers")).toEqual(["pass", "skip"]);
  expect(reports.flatMap(({ results }) => results.filter((r) => r.verdict === "fail"))).toEqual([]);
});
