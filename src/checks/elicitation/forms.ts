import type { Rule } from "../../engine/rule.ts";
import { at, brief, objectAt } from "../../wire/json.ts";
import { suggestsSecret } from "../common/features.ts";
import { eachAsk, ELICITATION } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { watching } from "../shape/inspection.ts";
import { elicitationClauses } from "./clauses.ts";

export const noSecretsInForms: Rule = {
  id: "elicitation/no-secrets",
  title: "A form asks for no secret",
  headline: "A form asks for a secret",
  party: "server",
  clause: elicitationClauses.noSecrets,
  atMost: "warn",
  fix: "Collect secrets on a page of your own, through a URL elicitation.",
  watch: eachAsk(ELICITATION, ({ params, path }, event) => {
    const fields = objectAt(params, "requestedSchema", "properties");
    if (!fields) return undefined;
    const name = Object.keys(fields).find(
      (key) =>
        suggestsSecret(key) &&
        at(fields, key, "type") !== "boolean" &&
        !(at(fields, key, "enum") ?? at(fields, key, "oneOf")),
    );
    return (
      name !== undefined && {
        ...pointAt(event, [...path, "requestedSchema", "properties", name]),
        message: `A form asks for ${brief(name)}, which by its name is a secret.`,
      }
    );
  }),
};

export const flatForms: Rule = {
  id: "elicitation/flat-form",
  title: "A form has only primitive fields",
  headline: "A form has a field that is not primitive",
  party: "server",
  clause: elicitationClauses.flatForm,
  fix: "Ask with a flat object schema whose properties are strings, numbers, booleans or choices.",
  watch: watching("server", "elicitation-form"),
};
