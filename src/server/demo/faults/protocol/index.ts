import type { Fault } from "../../switches.ts";

export const protocolFaults: Fault[] = [];
