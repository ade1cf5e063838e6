import type { Clause } from "../../clause.ts";

export const featuresAreas: readonly Record<string, Clause>[] = [];
