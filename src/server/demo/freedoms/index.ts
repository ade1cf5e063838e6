import type { Freedom } from "../switches.ts";

export const FREEDOMS: readonly Freedom[] = [];
