/** Finds the copy of a host that the user has installed. */
import { once } from "node:events";
import type { RunningClient } from "../../client/client-program.ts";
import { findOnPath } from "../../client/path.ts";
import { EXIT, WitnessError } from "../../errors.ts";
import { runInEmptyHome } from "./home.ts";
import { SETUPS, type RunnableHost } from "./setups.ts";

export interface InstalledHost {
  id: RunnableHost;
  program: string;
  /** Undefined if it does not say. */
  version?: string;
}

export interface HostLimits {
  /** The time limit of each start of a host. 120 seconds, unless given. */
  limitMs?: number;
  signal?: AbortSignal;
}

export const HOST_LIMIT_MS = 120_000;

export function isInstalled(id: RunnableHost): boolean {
  return findOnPath(SETUPS[id].program) !== undefined;
}

export function notInstalled(ids: RunnableHost[]): WitnessError {
  const setups = ids.map((id) => SETUPS[id]);
  return new WitnessError(
    `There is no command ${setups.map(({ program }) => program).join(" or ")} on the PATH.`,
    `We download nothing. To install: npm install --global ${setups.map((one) => one.package).join(" ")}`,
    EXIT.noVerdict,
  );
}

/** Waits for a host to end, and stops it. Undefined means that we had to cut it short. */
export async function endOf(running: RunningClient, { limitMs, signal }: HostLimits) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), limitMs ?? HOST_LIMIT_MS);
  const cut = AbortSignal.any([patience.signal, signal ?? patience.signal]);
  const ending = cut.aborted
    ? undefined
    : await Promise.race([running.ended, once(cut, "abort").then(() => undefined)]);
  clearTimeout(timer);
  await running.stop();
  return ending;
}

export async function installedHost(id: RunnableHost, limits: HostLimits): Promise<InstalledHost> {
  const program = findOnPath(SETUPS[id].program);
  if (program === undefined) throw notInstalled([id]);
  const running = runInEmptyHome([program, "--version"]);
  await endOf(running, limits);
  return { id, program, version: /\d+\.\d+\.\d+[\w.+-]*/.exec(running.output.stdout)?.[0] };
}
