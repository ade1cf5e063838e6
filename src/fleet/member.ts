/** One entry of a config as a server to check, or the reason why it cannot be. */
import { secretsOf } from "../capture/secrets/policy.ts";
import { isHttp, type StdioTarget, type Target } from "../client/target.ts";
import type { ConfigEntry, ConfigFile } from "../config/config-file.ts";
import { serverOf } from "../config/entry.ts";
import { hostEnvironment, type Environment } from "../config/host-environment.ts";
import { launchHabitsOf } from "../config/launch-habits.ts";
import { Unusable } from "../config/variables.ts";
import type { Problem } from "../results/run.ts";
import type { HostLaunch } from "./launch/diagnosis.ts";

export type Member =
  | {
      name: string;
      target: Target;
      secrets: string[];
      startTimeoutMs?: number;
      launch?: HostLaunch;
    }
  | { name: string; problem: Problem };

export function memberOf(
  entry: ConfigEntry,
  config: ConfigFile,
  options?: { inputs?: Record<string, string>; ca?: string },
): Member {
  const { name } = entry;
  try {
    const { target, taken, startTimeoutMs } = serverOf(entry, config, options);
    return {
      name,
      target,
      secrets: secretsOf({ variables: taken }).map(({ value }) => value),
      startTimeoutMs,
      launch: isHttp(target) || entry.download ? undefined : hostLaunch(entry, config, target),
    };
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    return { name, problem: { cause: error.message, next: error.next } };
  }
}

/** Learning a host's variables may take a shell, so the servers of one config share them. */
const environments = new WeakMap<ConfigFile, Promise<Environment>>();

function hostLaunch(entry: ConfigEntry, config: ConfigFile, target: StdioTarget): HostLaunch {
  const habits = launchHabitsOf(config.host);
  const environment = () => {
    const known = environments.get(config) ?? hostEnvironment(habits);
    environments.set(config, known);
    return known;
  };
  return { config, entry, habits, target, environment };
}
