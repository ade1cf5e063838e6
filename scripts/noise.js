// Checks servers through a network that resets, cuts or delays 5% of requests, on loopback.
// It exits 1 if a conforming server fails, or if a fault of the demo passes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { CONFORMING, isOverNetwork, noisyRuns } from "../test/support/noisy-runs.js";
import { SERVERS } from "../test/support/servers/index.js";
import { importSource } from "./source.js";

const USAGE = "Usage: node scripts/noise.js COUNT [--faults] [--first SEED] [--at-once N]";
/** Every run with a seed that this divides includes the checks that wait. */
const WHOLE_EVERY = 10;

const { count, first, atOnce, ofFaults } = readArguments();
const source = await importSource(
  "api/check.ts",
  "api/demo.ts",
  "checks/index.ts",
  "checks/faults.ts",
);
const runs = noisyRuns(source);
const children = [];
process.on("exit", () => children.forEach((child) => child.kill()));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
const subjects = ofFaults
  ? source.FAULTS.filter(isOverNetwork)
  : [...CONFORMING, await sdkServer("sdk1"), await sdkServer("sdk2")];

const totals = { runs: 0, requests: 0, disturbed: 0, wrong: 0, noVerdict: 0 };
// A run that is interrupted still says how far it came.
process.on("exit", () => console.log(JSON.stringify(totals)));
const seeds = Array.from({ length: count }, (_, at) => first + at).values();
await Promise.all(Array.from({ length: atOnce }, work));
process.exit(totals.wrong > 0 ? 1 : 0);

async function work() {
  for (const seed of seeds) {
    const subject = subjects[seed % subjects.length];
    const { report, network, wrong, caught } = await (ofFaults
      ? runs.faulty(subject, seed)
      : runs.conforming(subject, seed, seed % WHOLE_EVERY !== 0));
    const say = (text) => console.log(`Seed ${seed}, ${subject.name}: ${text}`);
    for (const { verdict, check, message } of wrong) say(`${verdict} ${check}: ${message}`);
    if (report.problem) say(`no verdict: ${report.problem.cause}`);
    const found = {
      runs: 1,
      requests: network.requests,
      disturbed: network.disturbed,
      wrong: wrong.length > 0,
      noVerdict: report.problem !== undefined,
      ...(ofFaults && { caught }),
    };
    for (const [name, value] of Object.entries(found)) totals[name] = (totals[name] ?? 0) + value;
    if (totals.runs % 25 === 0) console.error(JSON.stringify(totals));
  }
}

async function sdkServer(name) {
  const [command, ...rest] = SERVERS[name]("http");
  const child = spawn(command, [...rest, "mended"], { stdio: ["ignore", "pipe", "ignore"] });
  children.push(child);
  const [line] = await once(child.stdout, "data");
  const url = String(line).trim();
  // What an SDK gets wrong on a quiet network is its own fault.
  const { results } = await source.check(url, { quick: true });
  const ownFaults = results.filter(({ verdict }) => verdict === "fail").map(({ check }) => check);
  for (const id of ownFaults) console.log(`${name} fails ${id} without noise too.`);
  return { name, url, ownFaults };
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        faults: { type: "boolean" },
        first: { type: "string", default: "1" },
        "at-once": { type: "string", default: "8" },
      },
    });
    const [count, first, atOnce] = [positionals[0], values.first, values["at-once"]].map(Number);
    if ([count, first, atOnce].every((number) => Number.isInteger(number) && number > 0)) {
      return { count, first, atOnce, ofFaults: values.faults };
    }
  } catch (error) {
    console.error(error.message);
  }
  console.error(`${USAGE}\nEach number must be whole, and 1 or more.`);
  process.exit(2);
}
