import { assertionFor } from "../ruling/evidence.ts";
import { conductChecks } from "../../checks/settle/conduct.ts";
import { conformance } from "../../json-schema/conformance.ts";
import { methodOf } from "../../script/step.ts";
import { ERROR } from "../../spec/names.ts";
import { brief, formatPath, objectAt, stringAt } from "../../wire/json.ts";
import { holdsPlaceholder } from "../../placeholders.ts";
import { paramsIn } from "../read/turns.ts";
import { toolsListedIn } from "../ruling/repro-case.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The server turns down arguments that its own listing rules out. */
export const toolArguments: KnownCause = (context) => {
  const { file, dispute, revision } = context;
  const { turn, symptom } = dispute;
  const refused = symptom.kind === "tool-error" || symptom.code === ERROR.invalidParams;
  if (!refused || methodOf(turn.step) !== "tools/call") return undefined;
  const name = stringAt(paramsIn(turn), "name") ?? "";
  const given = paramsIn(turn)?.arguments ?? {};
  const schema = objectAt(toolsListedIn(file).get(name), "inputSchema");
  const fit = schema && !holdsPlaceholder(given) ? conformance(given, schema, revision) : undefined;
  if (fit?.kind !== "misfit") return undefined;
  return rulingFor(context, {
    check: conductChecks.arguments,
    message: `The arguments do not fit the inputSchema of ${brief(name)}: ${formatPath(["arguments", ...fit.path])} ${fit.problem}.`,
    proof: ["A server has to check its inputs, so it is right to refuse them."],
    repro: { expected: "no-tool-error", assertion: assertionFor("no-tool-error", turn.step) },
  });
};
