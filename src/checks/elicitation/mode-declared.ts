import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { declares } from "../common/features.ts";
import { eachAsk, ELICITATION, hasMode, modeOf } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { elicitationClauses } from "./clauses.ts";

export const modeDeclared: Rule = {
  id: "elicitation/mode-declared",
  title: "Elicitation uses a declared mode",
  headline: "Elicitation uses a mode that the client did not declare",
  party: "server",
  clause: elicitationClauses.modeDeclared,
  fix: "Use the URL mode only if the client declares elicitation.url, and a form only if it declares elicitation.form or no mode.",
  watch: eachAsk(ELICITATION, ({ params, path, capabilities }, event) => {
    if (!capabilities || !declares(capabilities, "elicitation")) return undefined;
    const mode = modeOf(params);
    return (
      !hasMode(capabilities, mode) && {
        ...pointAt(event, [...path, "mode"]),
        message: `The server used the mode ${brief(mode)}, which the client did not declare.`,
      }
    );
  }),
};
