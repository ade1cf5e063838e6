import { stdioClauses } from "../../checks/stdio/clauses.ts";
import { oneLine } from "../../checks/stdio/lines.ts";
import { flawsIn } from "../outcome/flaws.ts";
import { casesOfBreach } from "../ruling/repro-case.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The response is on stdout in time, but no newline ends it, as with `Content-Length` framing. */
export const unendedLine: KnownCause = (context) => {
  const { file, dispute } = context;
  const { turn, symptom } = dispute;
  const { unendedAt, gaveUpAt = Infinity } = turn;
  if (symptom.kind !== "silence" || unendedAt === undefined || unendedAt > gaveUpAt)
    return undefined;
  const message = "The server writes the response in time, but no newline ends it.";
  const stray = flawsIn(turn, file).find(
    ({ clause }) => clause.id === stdioClauses.stdoutOnlyMessages.id,
  );
  if (!stray) {
    const clause = stdioClauses.newlineFraming;
    return rulingFor(context, { check: oneLine("server"), clause, message });
  }
  return {
    party: "server",
    sentences: [
      message,
      `It breaks a MUST (${stray.clause.document}): ${stray.message}`,
      stray.fix ?? "",
    ],
    differences: [{ description: stray.message, party: "server", clause: stray.clause }],
    results: [stray],
    cases: casesOfBreach(stray, file),
  };
};
