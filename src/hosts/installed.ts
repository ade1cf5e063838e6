/** Finds the copy of a host that the user has installed. */
import { once } from "node:events";
import { findOnPath } from "../client/path.ts";
import { launch } from "../client/processes.ts";
import { EXIT, WitnessError } from "../errors.ts";
import { EmptyHome } from "./home.ts";
import { SETUPS, type RunnableHost } from "./setups.ts";

export interface InstalledHost {
  id: RunnableHost;
  program: string;
  /** Undefined if it does not say. */
  version?: string;
}

const VERSION_LIMIT_MS = 60_000;

export function isInstalled(id: RunnableHost): boolean {
  return findOnPath(SETUPS[id].program) !== undefined;
}

export async function installedHost(
  id: RunnableHost,
  { signal, limitMs = VERSION_LIMIT_MS }: { signal?: AbortSignal; limitMs?: number } = {},
): Promise<InstalledHost> {
  const setup = SETUPS[id];
  const program = findOnPath(setup.program);
  if (program === undefined) {
    throw new WitnessError(
      `There is no command ${setup.program} on the PATH.`,
      `Install it with: npm install --global ${setup.package}`,
      EXIT.noVerdict,
    );
  }
  const home = new EmptyHome();
  const family = launch(home.target([program, "--version"]));
  let output = "";
  family.child.stdin.end();
  family.child.stderr.resume();
  family.child.stdout.on(
    "data",
    (bytes: Buffer) => (output = (output + String(bytes)).slice(0, 1000)),
  );
  const limit = AbortSignal.timeout(Math.min(limitMs, VERSION_LIMIT_MS));
  await once(family.child, "close", { signal: AbortSignal.any([limit, signal ?? limit]) }).catch(
    () => {},
  );
  family.kill("SIGKILL");
  home.remove();
  return { id, program, version: /\d+\.\d+\.\d+[\w.+-]*/.exec(output)?.[0] };
}
