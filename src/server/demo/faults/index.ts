import type { Fault } from "../switches.ts";
import { authFaults } from "./auth/index.ts";
import { coreFaults } from "./core/index.ts";
import { exploreFaults } from "./explore/index.ts";
import { featuresFaults } from "./features/index.ts";
import { protocolFaults } from "./protocol/index.ts";
import { streamsFaults } from "./streams/index.ts";
import { tasksFaults } from "./tasks/index.ts";

export const FAULTS: readonly Fault[] = [
  ...coreFaults,
  ...protocolFaults,
  ...featuresFaults,
  ...authFaults,
  ...tasksFaults,
  ...streamsFaults,
  ...exploreFaults,
];
