/** One entry of a config as a server to check, or the reason why it cannot be. */
import { secretsOf } from "../capture/secrets/policy.ts";
import type { Target } from "../client/target.ts";
import type { ConfigEntry, ConfigFile } from "../config/config-file.ts";
import { serverOf } from "../config/entry.ts";
import { Unusable } from "../config/variables.ts";
import type { Problem } from "../results/run.ts";

export type Member =
  | { name: string; target: Target; secrets: string[]; startTimeoutMs?: number }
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
    };
  } catch (error) {
    if (!(error instanceof Unusable)) throw error;
    return { name, problem: { cause: error.message, next: error.next } };
  }
}
