import type { Clause } from "../../clause.ts";

export const tasksAreas: readonly Record<string, Clause>[] = [];
