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

function matcher(patterns: string[], checks: readonly Check[]): (id: string) => boolean {
  const tests = patterns.map((pattern) => {
    const source = pattern.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*");
    const test = new RegExp(`^${source}${pattern.endsWith("/") ? "" : "(/|$)"}`);
    if (checks.some(({ id }) => test.test(id))) return test;
    const word = pattern.split("/").findLast(Boolean) ?? pattern;
    const near = checks.filter(({ id }) => id.includes(word)).map(({ id }) => id);
    const hint = near.length > 0 ? `Did you mean ${near.slice(0, 3).join(" or ")}? ` : "";
    throw new WitnessError(`No check matches "${pattern}".`, `${hint}"${NAME} list" shows them.`);
  });
  return (id) => tests.some((test) => test.test(id));
}
