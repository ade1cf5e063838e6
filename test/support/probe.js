import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root } from "./command.js";

export { NODE_HOSTS, PYTHON_HOST } from "./hosts.js";

const client = (name) => join(root, "test/support/clients", name);

/** The command of the client without an SDK, for `probeClient`. */
export const quirky = (...quirks) => [
  process.execPath,
  client("quirky.js"),
  quirks.join(),
  "{url}",
];

export const resultIn = (report, name) => report?.results.find((r) => r.check === `client/${name}`);
export const seenIn = (report, name) =>
  report.observations.find((o) => o.check === `client/${name}`);

export const complaintsIn = (report) =>
  Object.fromEntries(
    report.results
      .filter(({ verdict }) => ["fail", "warn", "advisory"].includes(verdict))
      .map(({ check, verdict }) => [check.replace("client/", ""), verdict]),
  );

/** Reads a growing report until the check's experiment is over, and returns that report. */
export async function decided(read, name, ms = 90_000) {
  for (const deadline = Date.now() + ms; ; await sleep(200)) {
    const report = read();
    const { verdict = "skip", message = "" } = resultIn(report, name) ?? {};
    const open = verdict === "skip" || /still going|No client|has not listed/.test(message);
    if (!open || Date.now() > deadline) return report;
  }
}
