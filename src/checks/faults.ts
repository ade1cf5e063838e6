import type { Fault } from "../server/demo/switches.ts";
import { authFaults } from "../server/demo/faults/auth/index.ts";
import { coreFaults } from "../server/demo/faults/core/index.ts";
import { exploreFaults } from "../server/demo/faults/explore/index.ts";
import { featuresFaults } from "../server/demo/faults/features/index.ts";
import { protocolFaults } from "../server/demo/faults/protocol/index.ts";
import { streamsFaults } from "../server/demo/faults/streams/index.ts";
import { tasksFaults } from "../server/demo/faults/tasks/index.ts";

export const FAULTS: readonly Fault[] = [
  ...coreFaults,
  ...protocolFaults,
  ...featuresFaults,
  ...authFaults,
  ...tasksFaults,
  ...streamsFaults,
  ...exploreFaults,
];
