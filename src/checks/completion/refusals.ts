import type { Answer } from "../../client/answer.ts";
import { errorCode } from "../../engine/expectations.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { skipped, EndAttempt } from "../../engine/outcome.ts";
import { trial } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { has } from "../../spec/revisions.ts";
import type { JsonObject } from "../../wire/json.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import { declares } from "../common/features.ts";
import { invalidParams, NO_SUCH_PROMPT } from "../common/refusal-trials.ts";
import { completable, completions } from "../common/samples.ts";
import { completionClauses } from "./clauses.ts";

async function completionControl(context: ExperimentContext): Promise<Answer> {
  const answers = await completions(context);
  const control = answers.find(({ ok }) => ok) ?? answers[0];
  if (!control) throw new EndAttempt(skipped("No prompt or template has anything to complete."));
  if (control.code === ERROR.methodNotFound)
    throw new EndAttempt(skipped("The server completes nothing."));
  return control;
}

const completionOf = (name: string): JsonObject => ({
  ref: { type: "ref/prompt", name },
  argument: { name: "topic", value: "" },
});

export const unknownCompletion = trial({
  id: "completion/unknown-prompt",
  title: "Completing an unknown prompt gets -32602",
  headline: "Completing an unknown prompt does not get -32602",
  party: "server",
  clause: completionClauses.unknownRefused,
  fix: "Answer with error -32602.",
  unless: unlessDeclared("completions"),
  what: "A completion for a prompt that does not exist",
  mark: NO_SUCH_PROMPT,
  control: (_, context) => completionControl(context),
  trial: (session, step) =>
    session.request("completion/complete", completionOf(NO_SUCH_PROMPT), step),
  expect: [invalidParams],
});

export const incompleteCompletion = trial({
  id: "completion/missing-argument",
  title: "An incomplete completion gets -32602",
  headline: "An incomplete completion does not get -32602",
  party: "server",
  clause: [completionClauses.missingArgumentRefused, completionClauses.inputsValidated],
  atMost: "warn",
  fix: "Check params against the schema, and answer with error -32602.",
  unless: (context) =>
    has(context.revision, "completionsCapability") && unlessDeclared("completions")?.(context),
  what: "A completion without params.argument",
  control: (_, context) => completionControl(context),
  async trial(session, step, context) {
    const { request } = await completionControl(context);
    return session.request(
      "completion/complete",
      { ref: (request?.params as JsonObject).ref },
      step,
    );
  },
  expect: [invalidParams],
});

export const undeclaredCompletion = trial({
  id: "completion/unsupported",
  title: "Without completions the answer is -32601",
  headline: "A server without completions does not answer -32601",
  party: "server",
  clause: completionClauses.unsupportedRefused,
  fix: "Answer with error -32601, or declare completions.",
  explainedBy: ["capabilities/features-declared", "jsonrpc/unknown-method"],
  unless: ({ capabilities }) =>
    declares(capabilities, "completions") && skipped("The server declares completions."),
  what: "A completion, which the server does not declare,",
  async trial(session, step, context) {
    const [params = completionOf(NO_SUCH_PROMPT)] = await completable(context);
    return session.request("completion/complete", params, step);
  },
  expect: [errorCode(ERROR.methodNotFound)],
});
