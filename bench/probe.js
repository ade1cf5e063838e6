// Whether probe tells a client that re-reads from one that does not, and how long a whole run takes.
import { existsSync } from "node:fs";
import { probeClient } from "../dist/index.js";
import { NODE_HOSTS, PYTHON_HOST } from "../test/support/hosts.js";

const RUNS = 20;
const PAIRS_AT_ONCE = 3;
const TARGET_SECONDS = 15;

const verdictIn = ({ results }) =>
  results.find(({ check }) => check === "client/tools-list-changed").verdict;

/** The main scenario, stopped as soon as the tools are decided. */
async function verdictOn(command) {
  const stop = new AbortController();
  const onReport = (report) => /pass|advisory/.test(verdictIn(report)) && stop.abort();
  return verdictIn(
    await probeClient(command, { scenarios: ["main"], signal: stop.signal, onReport }),
  );
}

async function toldApart(host) {
  let started = 0;
  let right = 0;
  const lane = async () => {
    while (started++ < RUNS) {
      const pair = ["listens", "deaf"].map((ears) => verdictOn([...host, ears, "{url}"]));
      if ((await Promise.all(pair)).join() === "pass,advisory") right++;
    }
  };
  await Promise.all(Array.from({ length: PAIRS_AT_ONCE }, lane));
  return right;
}

async function probe() {
  const hosts = { ...NODE_HOSTS, ...(existsSync(PYTHON_HOST[0]) && { Python: PYTHON_HOST }) };
  const rows = [];
  for (const [name, host] of Object.entries(hosts)) {
    const right = await toldApart(host);
    const seconds = [];
    for (const ears of ["listens", "deaf"]) {
      seconds.push((await probeClient([...host, ears, "{url}"])).durationMs / 1000);
    }
    rows.push(
      {
        what: `probe tells ${name} with a handler from the same without`,
        measured: `${right} of ${RUNS} runs`,
        target: `${RUNS} of ${RUNS}`,
        met: right === RUNS,
      },
      {
        what: `probe --run on ${name}, every scenario, with a handler and without`,
        measured: seconds.map((each) => `${each.toFixed(1)} s`).join(", "),
        target: `under ${TARGET_SECONDS} s`,
        met: Math.max(...seconds) < TARGET_SECONDS,
      },
    );
  }
  return rows;
}

export const longRows = { clients: probe };
