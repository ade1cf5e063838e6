import type { Fault } from "../../switches.ts";
import { httpFaults } from "./http.ts";
import { messageFaults } from "./messages.ts";
import { patternFaults } from "./patterns.ts";
import { stdioFaults } from "./stdio.ts";
import { streamFaults } from "./streams.ts";

export const protocolFaults: Fault[] = [
  ...messageFaults,
  ...stdioFaults,
  ...httpFaults,
  ...streamFaults,
  ...patternFaults,
];
