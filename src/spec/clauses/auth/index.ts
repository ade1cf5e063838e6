import type { Clause } from "../../clause.ts";

export const authAreas: readonly Record<string, Clause>[] = [];
