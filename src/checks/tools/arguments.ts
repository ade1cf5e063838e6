/** What a read-only tool makes of arguments that its schema does not describe. */
import { valueFor } from "../../client/arguments.ts";
import type { Expectation } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, type Outcome } from "../../engine/outcome.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { compare } from "../../engine/trial.ts";
import { at, brief, objectAt, type JsonObject } from "../../wire/json.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import { calls, succeeded } from "../common/samples.ts";
import { toolClauses } from "./clauses.ts";

/** Which of the two ways a tool reports it is free. */
const anError: Expectation = {
  wants: "an error",
  holds: ({ response, status }) =>
    response
      ? response.kind === "error" || at(response.result, "isError") === true
      : status === 400,
  jq: "(.response.error != null or .response.result.isError == true or .status == 400)",
};

interface Slip {
  /** The arguments to add or replace. */
  args: JsonObject;
  /** The argument's name as we send it. */
  name: string;
  /** Says what we did, after "the tool NAME". */
  accepted: string;
  /** The schema itself forbids what would otherwise be allowed. */
  forbidden?: boolean;
}

/** Makes one slip in a call that is known to work, on the tool with the most allowance left. */
async function trySlip(
  context: ExperimentContext,
  needs: string,
  slipFor: (tool: Callable) => Slip | undefined,
): Promise<Outcome> {
  const { session } = context;
  const left = (callable: Callable) => context.calls.left(session, callable);
  const [chosen] = (await calls(context))
    .filter(({ callable, answer }) => callable.readOnly && succeeded(answer))
    .flatMap(({ callable, answer }) => {
      const slip = slipFor(callable);
      return slip ? [{ callable, control: answer, slip }] : [];
    })
    .sort((a, b) => left(b.callable) - left(a.callable));
  if (!chosen) return context.calls.none(needs);
  const { callable, control, slip } = chosen;
  const answer = await context.calls.call(session, callable, {
    args: { ...callable.args, ...slip.args },
  });
  const tool = `The tool ${brief(callable.name)}`;
  if (!succeeded(answer)) {
    return compare(
      { what: `${tool}, called with a wrong ${brief(slip.name)},`, expect: [anError] },
      answer,
      control,
    );
  }
  const mentions = (result: unknown) => JSON.stringify(result).includes(slip.name);
  if (mentions(answer.result) && !mentions(control.result)) {
    return held(`${tool} named ${brief(slip.name)} in its result.`);
  }
  const marks = [JSON.stringify(slip.name)];
  return broken(`${tool} ${slip.accepted}.`, {
    answer,
    control,
    marks,
    assertion: anError.jq,
    ...(slip.forbidden && { clause: toolClauses.inputsValidated, atMost: "warn" }),
  });
}

const propertiesOf = ({ tool }: Callable) => objectAt(tool, "inputSchema", "properties") ?? {};

/** An object, since lenient parsers turn numbers and strings into one another. */
function wrongType(callable: Callable): Slip | undefined {
  const properties = propertiesOf(callable);
  const name = Object.keys(callable.args).find(
    (key) =>
      ["string", "number", "integer", "boolean"].includes(at(properties, key, "type") as string) &&
      at(properties, key, "x-mcp-header") === undefined,
  );
  if (name === undefined) return undefined;
  const accepted = `reported success for an object as ${brief(name)}, whose type is ${brief(at(properties, name, "type"))}`;
  return { name, args: { [name]: { "mcp-witness": true } }, accepted };
}

function misspelling(callable: Callable): Slip | undefined {
  const schema = objectAt(callable.tool, "inputSchema");
  // Such a tool says that it has a use for further arguments.
  if (schema?.additionalProperties || schema?.patternProperties) return undefined;
  const properties = propertiesOf(callable);
  for (const meant of Object.keys(properties)) {
    const name = meant + meant.slice(-1);
    if (Object.hasOwn(callable.args, meant) || Object.hasOwn(properties, name)) continue;
    const value = valueFor(properties[meant], meant, schema);
    const accepted = `reported success for ${brief(name)}, a misspelling of ${brief(meant)}, so a model would never learn of its mistake`;
    const forbidden = schema?.additionalProperties === false;
    if (value !== undefined) return { name, args: { [name]: value }, accepted, forbidden };
  }
  return undefined;
}

export const inputValidated: Experiment = {
  id: "tools/input-validated",
  title: "An argument of the wrong type is refused",
  headline: "An argument of the wrong type is not refused",
  party: "server",
  clause: toolClauses.inputsValidated,
  // The tool may have checked, and said so in a result that lacks `isError`.
  atMost: "warn",
  fix: "Check the arguments against inputSchema, and report a misfit with isError set to true.",
  single: true,
  unless: unlessDeclared("tools"),
  run: (context) => trySlip(context, "tool with a typed argument", wrongType),
};

export const misspeltArgument: Experiment = {
  id: "tools/misspelt-argument",
  title: "A misspelt argument is not dropped silently",
  headline: "A misspelt argument is dropped silently",
  party: "server",
  clause: toolClauses.extraArguments,
  fix: 'Set "additionalProperties": false, enforce it, and name the unknown argument in the error.',
  explainedBy: [inputValidated.id],
  single: true,
  unless: unlessDeclared("tools"),
  run: (context) => trySlip(context, "tool with an optional argument", misspelling),
};
