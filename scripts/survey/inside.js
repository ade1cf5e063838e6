// One run of the survey, as the first process of namespaces of its own: inside.js <id> <folder>
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { assertInNamespaces } from "../namespaces.js";
import { processes, reproduces, writingCalls } from "./audit.js";
import { here, pathOf, programOf } from "./packages.js";
import { PORT, RUNS } from "./servers.js";

const START_TENTHS = 600;
const LIMIT_MS = 300_000;

const [id, folder] = process.argv.slice(2);
const run = RUNS.find((other) => other.id === id);
const at = (name) => join(folder, name);
const command = [...programOf(run, process.env.SURVEY_NODE), ...run.args];
const settings = Object.entries(run.env).map(([name, value]) => [
  name,
  String(value).replace("$HOME", at("home")),
]);
const place = {
  cwd: at("work"),
  env: {
    PATH: [...pathOf(run), process.env.PATH].join(":"),
    HOME: at("home"),
    TMPDIR: at("tmp"),
    MEMORY_FILE_PATH: at("home/memory.jsonl"),
    ...Object.fromEntries(settings),
  },
};

function isolate() {
  assertInNamespaces("npm run survey");
  for (const name of ["home", "work", "tmp"]) mkdirSync(at(name));
}

const listening = () =>
  new Promise((resolve) => {
    const socket = connect({ host: "localhost", port: PORT }, () => resolve(!!socket.destroy()));
    socket.on("error", () => resolve(false));
  });

/** Starts the server unless it is up: a probe may have been the end of it. */
async function serve() {
  if (run.transport === "stdio" || (await listening())) return;
  const log = openSync(at("server.log"), "a");
  const server = spawn(command[0], command.slice(1), { ...place, stdio: ["pipe", log, log] });
  for (let tenths = 0; !(await listening()); tenths++) {
    if (server.exitCode !== null || tenths > START_TENTHS) {
      throw new Error(`It does not listen. See ${at("server.log")}`);
    }
    await sleep(100);
  }
}

function check() {
  const args = [
    ...[join(here, "../../bin/mcp-witness.js"), "check", "--output", at("report.json")],
    ...["--capture", at("capture.jsonl"), ...(run.calls === false ? ["--no-calls"] : [])],
    ...(run.path ? [`http://localhost:${PORT}${run.path}`] : ["--", ...command]),
  ];
  const stdio = ["ignore", openSync(at("report.txt"), "w"), "ignore"];
  return spawnSync(process.execPath, args, { ...place, stdio, timeout: LIMIT_MS }).status;
}

/** Runs the repro of each failure, and gives the checks whose repro showed something else. */
async function unreproduced(results) {
  const missed = [];
  for (const { check, revision, evidence } of results.filter(({ verdict }) => verdict === "fail")) {
    await serve();
    const { stdout, stderr } = spawnSync("sh", ["-c", evidence.repro ?? ""], {
      ...place,
      encoding: "utf8",
      timeout: LIMIT_MS,
      maxBuffer: Infinity,
    });
    writeFileSync(at(`repro.${check.replace("/", ".")}.${revision}.txt`), stdout + stderr);
    if (!evidence.repro || !reproduces(evidence, `${stdout}\n${stderr}`)) missed.push(check);
  }
  return missed;
}

isolate();
await serve();
const before = processes();
const exit = check();
await sleep(200);
const left = [...processes()].filter(([pid]) => !before.has(pid)).map(([, line]) => line);
const { results } = JSON.parse(readFileSync(at("report.json"), "utf8"));
const audit = {
  exit,
  left,
  wrote: writingCalls(readFileSync(at("capture.jsonl"), "utf8")),
  unreproduced: await unreproduced(results),
};
writeFileSync(at("audit.json"), JSON.stringify(audit));
// The end of the first process ends all others in its namespace.
process.exit(0);
