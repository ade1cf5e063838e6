import type { Layer } from "../../server/kit/layer.ts";
import type { Check } from "../check.ts";
import type { Outcome } from "../outcome.ts";
import type { ScenarioRun } from "./scenario-run.ts";
import type { ClientConnection } from "./connection.ts";

/** The scenario that runs unless another is named. Most experiments share it. */
export const MAIN = "main";

/** Finds the latest run of another scenario, to compare with. By hand there is none. */
export type OtherRuns = (scenario: string) => ScenarioRun | undefined;

/** One way for the server to behave, for the length of one run of the client. */
export interface Scenario {
  name: string;
  /** What the server does, in a sentence. */
  summary: string;
  layers(scenarioRun: ScenarioRun): Layer[];
  httpOnly?: boolean;
  /** The experiments to run on each connection. They note their outcomes on the connection. */
  onConnection?(connection: ClientConnection): Promise<void>;
  /** Other scenarios are compared with it, so it runs before them. */
  isControl?: boolean;
  /** Scenarios of a group have controls of their own, and the group's name selects them all. */
  group?: string;
  /** The check that `read` decides. The catalogue fills it in. */
  check?: Check;
  read?(scenarioRun: ScenarioRun, others: OtherRuns): Outcome | undefined;
  /** Why a scripted client need not run it, given what its first runs showed and if the user named it. */
  needless?(others: OtherRuns, named: boolean): string | false;
  /** Whether a scripted client has shown all that there is to see. */
  done(scenarioRun: ScenarioRun, others: OtherRuns): boolean;
  /** What is left to see takes a tool call, for which the client may be waiting on its model. */
  awaitsCall?(scenarioRun: ScenarioRun, others: OtherRuns): boolean;
  /** Each has one of its differences alone. They run after a confirmed breach, to name the cause. */
  parts?: readonly Scenario[];
  /** A breach rests on something that did not happen, so it counts only if it repeats. */
  confirmed?: boolean;
  /** Nothing in it cuts a client short, so the rules may judge what the client left undone. */
  judgedToTheEnd?: boolean;
}
