import type { Fault } from "../../switches.ts";
import { errorFaults } from "./errors.ts";
import { headerFaults } from "./headers.ts";
import { sessionFaults } from "./sessions.ts";
import { variationFaults } from "./variations.ts";

export const coreFaults: Fault[] = [
  ...variationFaults,
  ...errorFaults,
  ...sessionFaults,
  ...headerFaults,
];
