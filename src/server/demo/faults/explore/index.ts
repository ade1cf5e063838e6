import type { Fault } from "../../switches.ts";

export const exploreFaults: Fault[] = [];
