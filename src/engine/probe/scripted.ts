/** Drives a client that a command starts through each scenario. */
import {
  commandClient,
  type ClientCommand,
  type ClientProgram,
  type RunningClient,
  type ServerAddress,
} from "../../client/client-program.ts";
import { WitnessError } from "../../errors.ts";
import type { Report } from "../../results/report.ts";
import { serveHttp } from "../../server/kit/transports/http.ts";
import { serveRelayed } from "../../server/kit/transports/relay.ts";
import { ProbeRecording } from "./files/recording.ts";
import type { DriveOptions, ProbeClientOptions, ProbeSetup } from "./options.ts";
import { seconds } from "./observation.ts";
import { MAIN, type Scenario } from "./scenario.ts";
import { scenariosNamed } from "./client-experiment.ts";
import type { ScenarioEnding, ScenarioRun } from "./scenario-run.ts";

export type { ClientCommand };

const LIMIT_MS = 60_000;
const CONCURRENCY = 4;
const LONG_WAIT_WINDOWS = 3;
const TICK_MS = 50;
const SHOWN_STDERR = 2000;
const UNCALLED =
  "The probe ended the client before it had called every tool. If it was waiting for a model, give it time with --limit SECONDS.";

export async function driveCommand(
  setup: ProbeSetup,
  command: ClientCommand,
  options: ProbeClientOptions,
): Promise<Report> {
  const client = commandClient(command);
  if (client.takes.includes("url")) return driveClient(setup, client, options);
  throw new WitnessError(
    "The client's command has no {url} in it.",
    "Put {url} where the client takes the server's address: --run 'node client.js {url}'",
  );
}

export async function driveClient(
  setup: ProbeSetup,
  client: ClientProgram,
  options: DriveOptions,
): Promise<Report> {
  const { transports = ["http"] } = options;
  const { catalogue } = setup;
  const chosen = options.scenarios
    ? scenariosNamed(catalogue, options.scenarios)
    : catalogue.scenarios;
  const main = chosen.find(({ name }) => name === MAIN);
  const trials = chosen.filter((one) => one !== main && !one.isControl);
  const controls = catalogue.scenarios.filter(
    ({ isControl, group }) =>
      isControl && chosen.some((one) => one !== main && one.group === group),
  );
  const recording = new ProbeRecording(setup, options, true);
  const driver = new Driver(client, options, recording);
  const { state } = recording;
  try {
    recording.save();
    const lanes = options.concurrency ?? CONCURRENCY;
    if (main && transports.length > 1) await driver.run(main, "stdio");
    const first = main && driver.run(main);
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
    state.problem = driver.problem();
  } catch (error) {
    recording.close();
    throw error;
  }
  return recording.close();
}

class Driver {
  #lastExit = "";
  /** The scenarios in which the client has stumbled once. */
  readonly #doubted = new Set<Scenario>();

  constructor(
    private readonly client: ClientProgram,
    private readonly options: DriveOptions,
    private readonly recording: ProbeRecording,
  ) {}

  get #transport(): "http" | "stdio" {
    return this.options.transports?.includes("http") === false ? "stdio" : "http";
  }

  /** The client used up a whole limit without a word, and further runs would only do the same. */
  get #hangs(): boolean {
    const { scenarioRuns } = this.recording.state;
    return (
      scenarioRuns.some(({ ending }) => ending === "limit") &&
      scenarioRuns.every(({ lastHeardAt }) => lastHeardAt === undefined)
    );
  }

  async run(scenario: Scenario, transport = this.#transport): Promise<ScenarioRun | undefined> {
    const { state } = this.recording;
    const why =
      scenario.httpOnly && transport === "stdio"
        ? "It takes HTTP."
        : scenario.needless?.(state.others, this.options.scenarios !== undefined);
    if (why) state.needless.set(scenario.name, why);
    if (why || this.options.signal?.aborted || this.#hangs) return undefined;
    const { scenarioRun, tape } = this.recording.scenarioRun(scenario);
    if (scenario.confirmed) state.unconfirmed.add(scenarioRun);
    const { server } = scenarioRun;
    const listener = await (transport === "http"
      ? serveHttp(server, { tape })
      : serveRelayed(server, tape));
    try {
      await this.#play(
        scenarioRun,
        "url" in listener ? { url: listener.url } : { command: listener.command },
      );
    } finally {
      await listener.close();
    }
    return scenarioRun;
  }

  /** Runs a scenario again if the client stumbled in it, and then each of its parts alone. */
  async confirm(scenario: Scenario): Promise<void> {
    const { others, unconfirmed } = this.recording.state;
    const failed = (scenarioRun?: ScenarioRun) =>
      scenarioRun?.scenario.read?.(scenarioRun, others)?.kind === "broken";
    const first = others(scenario.name);
    if (!first || !scenario.confirmed || !failed(first)) return;
    for (const one of [scenario, ...(scenario.parts ?? [])]) this.#doubted.add(one);
    const second = await this.run(scenario);
    if (!second || !failed(second)) return;
    unconfirmed.delete(first);
    unconfirmed.delete(second);
    for (const part of scenario.parts ?? []) {
      if (failed(await this.run(part)) && failed(await this.run(part))) return;
    }
  }

  /** What to say if the client never connected. */
  problem() {
    const [scenarioRun] = this.recording.state.scenarioRuns;
    const limit = seconds(this.options.limitMs ?? LIMIT_MS);
    const cause =
      scenarioRun?.ending === "limit"
        ? `The probe's own limit of ${limit} ran out before the client had connected.`
        : scenarioRun?.ending === "left"
          ? `The client ${this.#lastExit} before it had connected.`
          : "The client did not connect.";
    const next =
      scenarioRun?.ending === "limit"
        ? "See whether the client runs by itself. If it is only slow, raise --limit SECONDS."
        : "Try the client by itself, with the URL that `mcp-witness demo serve` prints.";
    return {
      cause,
      next,
      stderr: scenarioRun?.output.stderr.slice(-SHOWN_STDERR).trim() || undefined,
    };
  }

  async #play(scenarioRun: ScenarioRun, address: ServerAddress): Promise<void> {
    const running = await this.client.start(address);
    scenarioRun.output = running.output;
    let exited = false;
    void running.ended.then(({ how }) => {
      this.#lastExit = how;
      exited = true;
    });
    const began = performance.now();
    let ending: ScenarioEnding | undefined;
    while (!ending) {
      const due = performance.now() + TICK_MS;
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
      scenarioRun.wasBlocked(performance.now() - due);
      scenarioRun.working = running.isWorking?.() ?? false;
      if (this.options.signal?.aborted) ending = "stopped";
      else
        ending =
          scenarioRun.ending ?? (exited ? "left" : this.#endingOf(scenarioRun, running, began));
    }
    scenarioRun.end(ending);
    await running.stop();
  }

  /** Why to end a client that is still running, if it is time to. */
  #endingOf(
    scenarioRun: ScenarioRun,
    running: RunningClient,
    began: number,
  ): ScenarioEnding | undefined {
    const { scenario, settings, silentMs, busy, working } = scenarioRun;
    const { others, notes } = this.recording.state;
    const { limitMs } = this.options;
    const outOfTime = performance.now() - began > (limitMs ?? LIMIT_MS);
    const awaitsCall = scenario.awaitsCall?.(scenarioRun, others) ?? false;
    // A client that waits for its model looks like one that has finished, so the user's limit decides.
    const mayCall = running.isWorking ? working : limitMs !== undefined;
    const waiting = awaitsCall && mayCall;

    const early = (ending: ScenarioEnding) => {
      if (awaitsCall && limitMs === undefined && scenario.name === MAIN) notes.push(UNCALLED);
      return ending;
    };

    if (scenario.done(scenarioRun, others) && (!waiting || outOfTime || scenarioRun.loops.found))
      return early("done");
    if (scenarioRun.loops.found) return "looped";
    // A silence may be the machine's, so it has to come back under a longer wait.
    const isLong = scenario.name === MAIN || awaitsCall || this.#doubted.has(scenario);
    const patience =
      waiting || working
        ? Math.max(settings.windowMs, (limitMs ?? LIMIT_MS) / 2)
        : (isLong ? LONG_WAIT_WINDOWS : 1) * settings.windowMs;
    const stalled = silentMs > patience && (scenario.name !== MAIN || busy === 0);
    if (stalled && (outOfTime || !(waiting || working))) return early("stalled");
    return outOfTime ? "limit" : undefined;
  }
}
