import type { ScenarioRun } from "./scenario-run.ts";

/** The revision in which the client ended up in a run. */
export const revisionIn = (scenarioRun: ScenarioRun | undefined) =>
  scenarioRun?.connections.findLast(({ connected }) => connected)?.revision;
