/** Drives a client that a command starts through each scenario. */
import { once } from "node:events";
import { launch } from "../../client/processes.ts";
import { messageOf, WitnessError } from "../../errors.ts";
import type { Report } from "../../results/report.ts";
import { serveHttp } from "../../server/kit/transports/http.ts";
import { Recording } from "./files/recording.ts";
import { main } from "./main/index.ts";
import type { ProbeClientOptions } from "./options.ts";
import { seconds } from "./reading.ts";
import type { Scenario } from "./scenario.ts";
import { scenarioNamed, SCENARIOS } from "./scenarios/index.ts";
import { PLAIN, STREAMED } from "./scenarios/variations.ts";
import type { Ending, Stage } from "./stage.ts";

/** A line for the shell, or a program and its arguments. `{url}` stands for the probe's address. */
export type ClientCommand = string | readonly string[];

const LIMIT_MS = 60_000;
const CONCURRENCY = 4;
const TICK_MS = 50;
const EXIT_GRACE_MS = 500;
const KEPT_OUTPUT = { stdout: 100_000, stderr: 2000 };

export async function probeClient(
  command: ClientCommand,
  options: ProbeClientOptions = {},
): Promise<Report> {
  if (![command].flat().some((word) => word.includes("{url}"))) {
    throw new WitnessError(
      "The client's command has no {url} in it.",
      "Put {url} where the client takes the server's address: --run 'node client.js {url}'",
    );
  }
  const chosen = options.scenarios?.map(scenarioNamed) ?? SCENARIOS;
  const trials = chosen.filter(({ name }) => ![main.name, PLAIN, STREAMED].includes(name));
  const controls = chosen.some((one) => one !== main) ? [PLAIN, STREAMED].map(scenarioNamed) : [];
  const recording = new Recording(options, true);
  const driver = new Driver(command, options, recording);
  const { account } = recording;
  try {
    recording.save();
    const lanes = options.concurrency ?? CONCURRENCY;
    const first = chosen.includes(main) ? driver.run(main) : undefined;
    if (lanes === 1) await first;
    const inLanes = async (queue: Scenario[], work: (scenario: Scenario) => Promise<unknown>) => {
      const lane = async () => {
        for (let next = queue.shift(); next; next = queue.shift()) await work(next);
      };
      await Promise.all(Array.from({ length: Math.max(1, lanes - 1) }, lane));
    };
    await inLanes([...controls], (scenario) => driver.run(scenario));
    await inLanes([...trials], (scenario) => driver.run(scenario));
    await inLanes([...controls, ...trials], (scenario) => driver.confirm(scenario));
    await first;
    account.problem = driver.problem();
  } catch (error) {
    recording.close();
    throw error;
  }
  return recording.close();
}

class Driver {
  #lastExit = "";

  constructor(
    private readonly command: ClientCommand,
    private readonly options: ProbeClientOptions,
    private readonly recording: Recording,
  ) {}

  async run(scenario: Scenario): Promise<Stage | undefined> {
    const { account } = this.recording;
    const why = scenario.needless?.(account.others);
    if (why) account.needless.set(scenario.name, why);
    if (why || this.options.signal?.aborted) return undefined;
    const { stage, tape } = this.recording.stage(scenario);
    if (scenario.confirmed) account.unconfirmed.add(stage);
    const listener = await serveHttp(stage.server, { tape });
    try {
      await this.#play(stage, listener.url);
    } finally {
      await listener.close();
    }
    return stage;
  }

  /** Runs a scenario again if the client stumbled in it. */
  async confirm(scenario: Scenario): Promise<void> {
    const { others, unconfirmed } = this.recording.account;
    const stumbled = (stage?: Stage) => stage && scenario.read?.(stage, others)?.observed === "no";
    const first = others(scenario.name);
    if (!first || !scenario.confirmed || !stumbled(first)) return;
    const second = await this.run(scenario);
    if (!second || !stumbled(second)) return;
    unconfirmed.delete(first);
    unconfirmed.delete(second);
  }

  /** What to say if the client never connected. */
  problem() {
    const [stage] = this.recording.account.stages;
    const limit = seconds(this.options.limitMs ?? LIMIT_MS);
    const cause =
      stage?.ending === "limit"
        ? `The probe's own limit of ${limit} ran out before the client had connected.`
        : stage?.ending === "left"
          ? `The client ${this.#lastExit} before it had connected.`
          : "The client did not connect.";
    const next = "Try the command by itself, with the URL that `mcp-witness demo serve` prints.";
    return { cause, next, stderr: stage?.output.stderr.trim() || undefined };
  }

  async #play(stage: Stage, url: string): Promise<void> {
    const family = launch({ command: wordsOf(this.command, url) });
    const { child } = family;
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        stage.output[name] = (stage.output[name] + text).slice(-KEPT_OUTPUT[name]);
      });
    }
    let exited = false;
    const closed = once(child, "close")
      .then(
        ([code, signal]) => (this.#lastExit = signal ? `died of ${signal}` : `exited with ${code}`),
        (error: unknown) => (this.#lastExit = `could not start (${messageOf(error)})`),
      )
      .then(() => (exited = true));
    const began = performance.now();
    let ending: Ending | undefined;
    while (!ending) {
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
      ending = stage.ending ?? (exited ? "left" : this.#verdictOn(stage, began));
    }
    stage.end(ending);
    family.kill("SIGTERM");
    const timer = setTimeout(() => family.kill("SIGKILL"), EXIT_GRACE_MS);
    await closed;
    clearTimeout(timer);
    family.kill("SIGKILL");
  }

  #verdictOn(stage: Stage, began: number): Ending | undefined {
    const { scenario, setting, silentMs, busy } = stage;
    const { signal, limitMs = LIMIT_MS } = this.options;
    if (signal?.aborted) return "stopped";
    if (scenario.done(stage, this.recording.account.others)) return "done";
    if (performance.now() - began > limitMs) return "limit";
    const patience = scenario === main ? 3 * setting.windowMs : setting.windowMs;
    if (stage.loops.found) return "limit";
    return silentMs > patience && (scenario !== main || busy === 0) ? "stalled" : undefined;
  }
}

function wordsOf(command: ClientCommand, url: string): string[] {
  const filled = (text: string) => text.replaceAll("{url}", url);
  if (typeof command !== "string") return command.map(filled);
  const shell = process.platform === "win32" ? ["cmd.exe", "/d", "/s", "/c"] : ["sh", "-c"];
  return [...shell, filled(command)];
}
