/** Starts a command as its host would and, if only that fails, finds the difference that matters. */
import { reduce } from "../../client/reducer.ts";
import type { StdioTarget } from "../../client/target.ts";
import type { ConfigEntry, ConfigFile } from "../../config/config-file.ts";
import { asWritten } from "../../config/entry.ts";
import { terminalEnvironment, type Environment } from "../../config/host-environment.ts";
import { projectOf } from "../../config/host.ts";
import type { LaunchHabits } from "../../config/launch-habits.ts";
import { likelyAmong, mendsBetween, withMends, type LaunchMend } from "./mends.ts";
import { startOnce, type LaunchSetup, type StartResult } from "./start.ts";

export interface HostLaunch {
  config: ConfigFile;
  entry: ConfigEntry;
  habits: LaunchHabits;
  /** The entry as a terminal starts it. */
  target: StdioTarget;
  environment: () => Promise<Environment>;
}

type FailedStart = Extract<StartResult, { ok: false }>;

export type LaunchDiagnosis =
  | { kind: "starts"; ms: number; limitMs?: number }
  /** `againMs` is the next start's time, if that one was within the limit. */
  | { kind: "slow"; ms: number; limitMs: number; againMs?: number }
  | { kind: "mended"; failure: FailedStart; host: LaunchSetup; mends: LaunchMend[] }
  | { kind: "unexplained"; failure: FailedStart; why: string };

const MOST_STARTS = 30;

export class LaunchTrial {
  readonly #host: Promise<LaunchSetup>;
  /** It has to be the command's first start, since that may be the only slow one. */
  readonly first: Promise<StartResult>;

  constructor(
    private readonly launch: HostLaunch,
    private readonly waitMs: number,
    private readonly signal: AbortSignal,
  ) {
    this.#host = launch.environment().then((variables) => hostSetup(launch, variables));
    this.first = this.#start([]);
  }

  /** Call it once the command is known to start from the terminal. */
  async diagnose(): Promise<LaunchDiagnosis> {
    const first = await this.first;
    const limitMs = limitOf(this.launch);
    const late = limitMs !== undefined && first.ms > limitMs;
    if (first.ok && !late) return { kind: "starts", ms: first.ms, limitMs };
    const again = await this.#start([]);
    if (!again.ok) return this.#reduce(again);
    if (late) {
      const againMs = again.ms > limitMs ? undefined : again.ms;
      return { kind: "slow", ms: first.ms, limitMs, againMs };
    }
    if (first.ok) return { kind: "starts", ms: first.ms, limitMs };
    return { kind: "unexplained", failure: first, why: "a second start in the same way worked" };
  }

  async #reduce(failure: FailedStart): Promise<LaunchDiagnosis> {
    const host = await this.#host;
    const { command, env = {}, cwd = process.cwd() } = this.launch.target;
    const terminal = { command, env: { ...terminalEnvironment(), ...env }, cwd };
    const all = mendsBetween(host, terminal, Object.keys(env));
    for (const mends of [likelyAmong(all, failure.stderr), all]) {
      const control = mends.length > 0 ? await this.#start(mends) : undefined;
      if (!control?.ok) continue;
      // A command that lacks something may hang, and the control shows how long is long enough.
      const waitMs = Math.min(this.waitMs, 3 * control.ms + 5000);
      const works = async (some: LaunchMend[]) =>
        some.length === mends.length || (await this.#start(some, waitMs)).ok;
      const { kept, minimal } = await reduce(mends, works, { budget: MOST_STARTS });
      if (minimal) return { kind: "mended", failure, host, mends: kept };
      return {
        kind: "unexplained",
        failure,
        why: `${MOST_STARTS} starts did not isolate the cause`,
      };
    }
    return { kind: "unexplained", failure, why: "it failed with the terminal's settings too" };
  }

  async #start(mends: readonly LaunchMend[], waitMs = this.waitMs): Promise<StartResult> {
    return startOnce(withMends(await this.#host, mends), waitMs, this.signal);
  }
}

function hostSetup({ config, entry, habits, target }: HostLaunch, inherited: Environment) {
  const written = habits.literal ? asWritten(entry, config) : target;
  const usual = projectOf(config.path) ?? (habits.inProject ? process.cwd() : undefined);
  return {
    command: written.command,
    env: { ...inherited, ...written.env },
    cwd: entry.fields.cwd && !habits.ignoresCwd ? target.cwd : usual,
  };
}

function limitOf({ entry: { fields }, habits: { limitField, limitMs } }: HostLaunch) {
  return [
    limitField ? Number(fields[limitField.name]) * limitField.unitMs : NaN,
    Number(fields.startup_timeout_sec) * 1000,
    Number(fields.startup_timeout_ms),
    limitMs,
  ].find((ms) => ms !== undefined && ms >= 1);
}
