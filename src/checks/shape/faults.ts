import type { Fault } from "../../server/demo/switches.ts";
import { editFirst, featureFault } from "../common/faults.ts";

export const faults: Fault[] = [
  featureFault(
    "shape/server-messages",
    "Sends null for a prompt's missing description.",
    editFirst("prompts/list", "prompts", { description: null }),
  ),
];
