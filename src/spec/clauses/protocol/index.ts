import type { Clause } from "../../clause.ts";

export const protocolAreas: readonly Record<string, Clause>[] = [];
