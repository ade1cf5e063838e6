import type { Layer } from "../../server/kit/layer.ts";
import type { Check } from "../check.ts";
import type { Reading } from "./reading.ts";
import type { Stage } from "./stage.ts";
import type { Visit } from "./visit.ts";

/** The scenario that runs unless another is named. Most experiments share it. */
export const MAIN = "main";

/** Finds the latest run of another scenario, to compare with. By hand there is none. */
export type Others = (scenario: string) => Stage | undefined;

/** One way for the server to behave, for the length of one run of the client. */
export interface Scenario {
  name: string;
  /** What the server does, in a sentence. */
  summary: string;
  layers(stage: Stage): Layer[];
  httpOnly?: boolean;
  /** The experiments to run on each connection. They note their readings on the visit. */
  visit?(visit: Visit): Promise<void>;
  /** Other scenarios are compared with it, so it runs before them. */
  isControl?: boolean;
  /** The check that `read` decides. The catalogue fills it in. */
  check?: Check;
  read?(stage: Stage, others: Others): Reading | undefined;
  /** Why a scripted client need not run it, given what its first runs showed. */
  needless?(others: Others): string | false;
  /** Whether a scripted client has shown all that there is to see. */
  done(stage: Stage, others: Others): boolean;
  /** A breach rests on something that did not happen, so it counts only if it repeats. */
  confirmed?: boolean;
  /** Nothing in it cuts a client short, so the rules may judge what the client left undone. */
  judgedToTheEnd?: boolean;
}
