import type { Fault } from "../../switches.ts";
import { headerNameCase } from "./header-name-case.ts";

export const coreFaults: Fault[] = [headerNameCase];
