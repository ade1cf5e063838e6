import type { FailureKind } from "../dispute.ts";
import { unresolvedIn } from "../got-past.ts";

/** An error, a cut or a crash that the client did not get past. */
export const error: FailureKind = {
  name: "error",
  find: (file) => unresolvedIn(file).filter(({ symptom }) => symptom.kind !== "silence"),
};
