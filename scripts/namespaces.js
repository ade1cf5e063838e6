// Runs other people's programs where they can reach nothing but loopback, and leave no process.
import { execFileSync, spawnSync } from "node:child_process";

const NAMESPACES = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"];

/** Why this machine cannot make the namespaces, if it cannot. */
export function namespaceProblem() {
  const tried = spawnSync("unshare", [...NAMESPACES, "ip", "link"], { encoding: "utf8" });
  if (tried.status === 0) return undefined;
  return `This needs Linux namespaces, unshare and ip: ${tried.error ?? tried.stderr}`;
}

/** The words that run a command as the first process of new namespaces. Its end ends the rest. */
export function inNamespaces(command) {
  return ["unshare", ...NAMESPACES, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command];
}

/** For a script that must never run outside them. */
export function assertInNamespaces(instead) {
  const links = JSON.parse(execFileSync("ip", ["-json", "link"], { encoding: "utf8" }));
  if (process.pid !== 1 || links.some(({ ifname }) => ifname !== "lo")) {
    throw new Error(`This runs only in namespaces of its own. Use ${instead}.`);
  }
}
