import type { Stage } from "./stage.ts";

/** The revision in which the client ended up in a run. */
export const revisionIn = (stage: Stage | undefined) =>
  stage?.visits.findLast(({ connected }) => connected)?.revision;
