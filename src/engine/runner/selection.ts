/** Which checks `--only` and `--skip` pick. */
import { WitnessError } from "../../errors.ts";
import type { Check } from "../check.ts";
import { NAME } from "../../version.ts";
import type { CheckOptions } from "./options.ts";

export interface Selection {
  /** `--only` is absent, or names it. */
  named: (id: string) => boolean;
  skipped: (id: string) => boolean;
}

export function select(checks: readonly Check[], { only, skip = [] }: CheckOptions): Selection {
  const named = only && matcher(only, checks);
  return { named: (id) => named?.(id) ?? true, skipped: matcher(skip, checks) };
}

/** Whether `--only` and `--skip` both let a check run. */
export function isChosen(id: string, { only, skip = [] }: CheckOptions): boolean {
  const matches = (pattern: string) => expressionOf(pattern).test(id);
  return (only?.some(matches) ?? true) && !skip.some(matches);
}

function expressionOf(pattern: string): RegExp {
  const source = pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*");
  return new RegExp(`^${source}${pattern.endsWith("/") ? "" : "(/|$)"}`);
}

function matcher(patterns: string[], checks: readonly Check[]): (id: string) => boolean {
  const tests = patterns.map((pattern) => {
    const test = expressionOf(pattern);
    if (checks.some(({ id }) => test.test(id))) return test;
    const word = pattern.split("/").findLast(Boolean) ?? pattern;
    const near = checks.filter(({ id }) => id.includes(word)).map(({ id }) => id);
    const hint = near.length > 0 ? `Did you mean ${near.slice(0, 3).join(" or ")}? ` : "";
    throw new WitnessError(`No check matches "${pattern}".`, `${hint}"${NAME} list" shows them.`);
  });
  return (id) => tests.some((test) => test.test(id));
}
