import type { Fault } from "../../switches.ts";

export const streamsFaults: Fault[] = [];
