import type { Fault } from "../../switches.ts";
import { askFaults } from "./asks.ts";
import { capabilityFaults } from "./capabilities.ts";
import { contentFaults } from "./content.ts";
import { errorFaults } from "./errors.ts";
import { listFaults } from "./lists.ts";
import { toolFaults } from "./tools.ts";

export const featuresFaults: Fault[] = [
  ...contentFaults,
  ...capabilityFaults,
  ...toolFaults,
  ...listFaults,
  ...errorFaults,
  ...askFaults,
];
