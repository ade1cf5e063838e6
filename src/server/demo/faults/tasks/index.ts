import type { Fault } from "../../switches.ts";

export const tasksFaults: Fault[] = [];
