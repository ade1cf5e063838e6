import type { Clause } from "../../clause.ts";
import { taskClauses } from "./tasks.ts";

export const tasksAreas: readonly Record<string, Clause>[] = [taskClauses];
