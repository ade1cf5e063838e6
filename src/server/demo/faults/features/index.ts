import type { Fault } from "../../switches.ts";

export const featuresFaults: Fault[] = [];
