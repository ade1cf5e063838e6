import type { Fault } from "../../switches.ts";

export const authFaults: Fault[] = [];
