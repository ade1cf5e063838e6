/** Parsers for the values of options. */
import { InvalidArgumentError } from "commander";
import type { Rate } from "../client/pace.ts";
import { WitnessError } from "../errors.ts";
import { isRevision, REVISIONS, type Revision } from "../spec/revisions.ts";

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER) {
  return (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

export const port = wholeNumber(0, 65_535);

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000 };
const DAY_MS = 86_400_000;

/** Seconds, or a number with a unit. Returns milliseconds. */
export function duration(text: string): number {
  const [, amount, unit = "s"] = /^(\d*\.?\d+)(ms|s|m)?$/.exec(text) ?? [];
  const ms = Number(amount) * (UNITS[unit] ?? NaN);
  if (ms >= 1 && ms <= DAY_MS) return ms;
  throw new InvalidArgumentError("Give seconds, up to a day, such as 10, 0.5 or 500ms.");
}

/** `60/60`, or with a unit of time: `60/1m`, `10/s`. */
export function rate(text: string): Rate {
  const [, count, amount, unit] = /^(\d+)\/(\d*\.?\d+)?(ms|s|m)?$/.exec(text) ?? [];
  const ms = (amount ?? unit) ? Number(amount ?? 1) * (UNITS[unit ?? "s"] ?? NaN) : NaN;
  const requests = Number(count);
  if (requests >= 1 && ms >= 1 && ms <= DAY_MS) return { requests, seconds: ms / 1000 };
  throw new InvalidArgumentError("Write it as N/SECONDS: 60/60 is 60 requests a minute.");
}

export function revision(text: string): Revision {
  if (isRevision(text)) return text;
  throw new InvalidArgumentError(`Give one of ${REVISIONS.join(", ")}.`);
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The same, where each may also be a list with commas. */
export function collectList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").flatMap((item) => item.trim() || [])];
}

/** The same for `name=value`. A mistake is not repeated in the error, as it may be a secret. */
export function collectPair(pair: string, earlier: Record<string, string> = {}) {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name !== undefined && value !== undefined) return { ...earlier, [name]: value };
  throw new WitnessError("A --var or --input has no = in it.", "Write it as name=value.");
}

export function pattern(text: string): RegExp {
  try {
    if (text !== "") return new RegExp(text, "m");
  } catch {
    // The message below says what is wanted.
  }
  throw new InvalidArgumentError(
    "Give a regular expression, with a backslash before ( [ * + or ?.",
  );
}
