// The library as it is built, for the long tables. It runs faster than the source does in Vitest.
import * as built from "../../dist/index.js";
import { withDemo as withSourceDemo } from "./demo.js";

export const { check, judge } = built;

/** As in demo.js, but switches must be given by name. */
export const withDemo = (transport, switches, use) =>
  withSourceDemo(transport, switches, use, built.startDemo);
