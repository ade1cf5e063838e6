/** Refuses what a program that is not type-checked might hand to `check`. */
import { isHttp, type Target } from "../../client/target.ts";
import { WitnessError } from "../../errors.ts";
import { isRevision, REVISIONS } from "../../spec/revisions.ts";
import type { CheckOptions } from "./options.ts";

const TARGETS = 'Pass { url: "http://localhost:3000/mcp" } or { command: ["node", "server.js"] }.';

export function validate(target: Target, options: CheckOptions): void {
  if (typeof target !== "object" || target === null || !isUsable(target)) {
    throw new WitnessError("The target is neither an http or https URL nor a command.", TARGETS);
  }
  const { revision } = options;
  if (revision !== undefined && revision !== "all" && !isRevision(revision)) {
    throw new WitnessError("Unknown revision.", `Give "all", or one of ${REVISIONS.join(", ")}.`);
  }
  const { rate, burst } = options;
  if (rate !== undefined && !(rate?.requests >= 1 && rate.seconds > 0 && rate.seconds <= 86_400)) {
    throw new WitnessError(
      "The option rate is out of range.",
      "Give { requests: 60, seconds: 60 }, with 1 request or more in up to a day.",
    );
  }
  if (rate && burst) {
    throw new WitnessError("--burst would not keep to --rate.", "Leave out one or the other.");
  }
  for (const name of ["repeat", "timeoutMs", "startTimeoutMs", "burst", "idleMs"] as const) {
    const value = options[name];
    if (value === undefined || (value >= 1 && value < 2 ** 31)) continue;
    throw new WitnessError(`The option ${name} is out of range.`, "Give a number, 1 or more.");
  }
}

function isUsable(target: Target): boolean {
  if (isHttp(target)) return /^https?:\/\//i.test(target.url) && URL.canParse(target.url);
  return Array.isArray(target.command) && Boolean(target.command[0]);
}
