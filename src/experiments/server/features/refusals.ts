/** Requests for what does not exist, or with something missing, and the errors that they are due. */
import type { Answer } from "../../../client/answer.ts";
import { aRefusal, errorCode, gist, type Expectation } from "../../../engine/expectations.ts";
import { declares } from "../../../judge/rules/features/reading.ts";
import { completionClauses } from "../../../spec/clauses/features/completion.ts";
import { loggingClauses } from "../../../spec/clauses/features/logging.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { has } from "../../../spec/revisions.ts";
import { arrayAt, brief, stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Experiment, Lab } from "../../../engine/experiment.ts";
import { inconclusive, skipped, Stop, working } from "../../../engine/finding.ts";
import { compare, patiently, trial, usualControl } from "../../../engine/trial.ts";
import { unlessDeclared } from "./implemented.ts";
import { completable, completions, levelSet, prompts, reads } from "./samples.ts";
import { requiredArguments, USUAL_LEVEL } from "./samples.ts";

const NO_SUCH_PROMPT = "mcp-witness-no-such-prompt";
const NO_SUCH_RESOURCE = "mcp-witness://no-such-resource.invalid";
const NO_URI = "mcp-witness: [not a uri]";
const NO_SUCH_LEVEL = "mcp-witness-no-such-level";

const invalidParams = errorCode(ERROR.invalidParams);

/** A server may want input from the client before it looks at what was asked for. */
async function unlessAsked(pending: Promise<Answer>): Promise<Answer> {
  const answer = await pending;
  const { code, result } = answer;
  const held = code === ERROR.missingCapability || code === ERROR.urlElicitationRequired;
  if (!held && result?.resultType !== "input_required") return answer;
  throw new Stop(inconclusive(`The server wants input first: we got ${gist(answer)}.`, { answer }));
}

/**
 * A use of the method that worked, or else the list that goes with it. A server that gives the
 * `due` refusal for what it lists, too, has no control.
 */
async function controlAmong(
  uses: Promise<{ answer: Answer }[]>,
  fallback: Promise<{ pages: Answer[] }>,
  due: Expectation,
) {
  const [answers, { pages }] = await Promise.all([uses, fallback]);
  const tried = answers.map(({ answer }) => answer);
  const control =
    tried.find(({ ok }) => ok) ??
    tried.find(({ code }) => code === ERROR.methodNotFound) ??
    (tried.every((answer) => due.holds(answer)) ? tried[0] : undefined) ??
    pages[0];
  if (!control) throw new Stop(skipped("The server lists nothing to compare with."));
  return working(control);
}

/** Reads a URI that names nothing, unless the server might rightly take it for something. */
async function readNothing(lab: Lab, uri: string, expect: Expectation) {
  const { session } = lab;
  const control = await controlAmong(reads(lab), lab.list("resources"), expect);
  const templates = (await lab.list("resourceTemplates")).items;
  if (templates.some((template) => /^[^:]*\{/.test(stringAt(template, "uriTemplate") ?? ""))) {
    return skipped("One of the server's templates can stand for any scheme.");
  }
  const answer = await patiently(session, control, (step) =>
    unlessAsked(session.request("resources/read", { uri }, step)),
  );
  const what = `A read of ${brief(uri)}`;
  const crashed = (answer.status ?? 0) >= 500 && !answer.response;
  if (expect.holds(answer) && (crashed || answer.code === ERROR.methodNotFound)) {
    return inconclusive(`${what} got ${gist(answer)}, which is not about the URI.`, { answer });
  }
  // With contents in hand, we cannot prove that there is no such resource.
  const atMost = arrayAt(answer.result, "contents").length > 0 ? "warn" : undefined;
  return compare({ what, mark: uri, expect: [{ ...expect, atMost }] }, answer, control);
}

const resourceNotFound: Experiment = {
  id: "resources/not-found",
  title: "A missing resource gets the right error",
  party: "server",
  clause: resourceClauses.notFound,
  fix: "Answer with error -32602 in 2026-07-28, and with -32002 in earlier revisions.",
  explainedBy: ["capabilities/resources-implemented"],
  unless: unlessDeclared("resources"),
  run: (lab) =>
    readNothing(
      lab,
      NO_SUCH_RESOURCE,
      lab.era === "modern" ? invalidParams : errorCode(ERROR.resourceNotFound),
    ),
};

const invalidUri: Experiment = {
  id: "resources/invalid-uri",
  title: "A malformed URI is refused",
  party: "server",
  clause: resourceClauses.urisValidated,
  // An empty result hands nothing over, so the URI may well have been checked.
  atMost: "warn",
  fix: "Parse the URI before using it, and answer with error -32602 if that fails.",
  explainedBy: [resourceNotFound.id],
  unless: unlessDeclared("resources"),
  run: (lab) => readNothing(lab, NO_URI, aRefusal),
};

const unknownPrompt = trial({
  id: "prompts/unknown-name",
  title: "An unknown prompt gets -32602",
  party: "server",
  clause: promptClauses.unknownRefused,
  fix: "Answer with error -32602.",
  explainedBy: ["capabilities/prompts-implemented"],
  unless: unlessDeclared("prompts"),
  what: "A request for a prompt that does not exist",
  mark: NO_SUCH_PROMPT,
  control: (_, lab) => controlAmong(prompts(lab), lab.list("prompts"), invalidParams),
  trial: (session, step) =>
    unlessAsked(session.request("prompts/get", { name: NO_SUCH_PROMPT }, step)),
  expect: [invalidParams],
});

const missingArgument: Experiment = {
  id: "prompts/missing-argument",
  title: "A missing prompt argument gets -32602",
  party: "server",
  clause: promptClauses.missingArgumentRefused,
  fix: "Answer with error -32602, or do not mark the argument as required.",
  unless: unlessDeclared("prompts"),
  async run(lab) {
    const { session } = lab;
    const needy = (await prompts(lab)).filter(
      ({ entry }) => Object.keys(requiredArguments(entry)).length > 0,
    );
    const sample = needy.find(({ answer }) => answer.ok) ?? needy[0];
    if (!sample) return skipped("No prompt has a required argument.");
    const control = await working(sample.answer);
    const [[left] = [], ...kept] = Object.entries(requiredArguments(sample.entry));
    const params = { name: sample.entry.name, arguments: Object.fromEntries(kept) };
    const answer = await patiently(session, control, (step) =>
      unlessAsked(session.request("prompts/get", params, step)),
    );
    const what = `The prompt ${brief(params.name)} without its argument ${brief(left)}`;
    return compare({ what, expect: [invalidParams] }, answer, control);
  },
};

async function completionControl(lab: Lab): Promise<Answer> {
  const answers = await completions(lab);
  const control = answers.find(({ ok }) => ok) ?? answers[0];
  if (!control) throw new Stop(skipped("No prompt or template has anything to complete."));
  if (control.code === ERROR.methodNotFound)
    throw new Stop(skipped("The server completes nothing."));
  return control;
}

const completionOf = (name: string): JsonObject => ({
  ref: { type: "ref/prompt", name },
  argument: { name: "topic", value: "" },
});

const unknownCompletion = trial({
  id: "completion/unknown-prompt",
  title: "Completing an unknown prompt gets -32602",
  party: "server",
  clause: completionClauses.unknownRefused,
  fix: "Answer with error -32602.",
  unless: unlessDeclared("completions"),
  what: "A completion for a prompt that does not exist",
  mark: NO_SUCH_PROMPT,
  control: (_, lab) => completionControl(lab),
  trial: (session, step) =>
    session.request("completion/complete", completionOf(NO_SUCH_PROMPT), step),
  expect: [invalidParams],
});

const incompleteCompletion = trial({
  id: "completion/missing-argument",
  title: "An incomplete completion gets -32602",
  party: "server",
  clause: [completionClauses.missingArgumentRefused, completionClauses.inputsValidated],
  atMost: "warn",
  fix: "Check params against the schema, and answer with error -32602.",
  unless: (lab) =>
    has(lab.revision, "completionsCapability") && unlessDeclared("completions")?.(lab),
  what: "A completion without params.argument",
  control: (_, lab) => completionControl(lab),
  async trial(session, step, lab) {
    const { request } = await completionControl(lab);
    return session.request(
      "completion/complete",
      { ref: (request?.params as JsonObject).ref },
      step,
    );
  },
  expect: [invalidParams],
});

const undeclaredCompletion = trial({
  id: "completion/unsupported",
  title: "Without completions the answer is -32601",
  party: "server",
  clause: completionClauses.unsupportedRefused,
  fix: "Answer with error -32601, or declare completions.",
  explainedBy: ["capabilities/features-declared", "jsonrpc/unknown-method"],
  unless: ({ capabilities }) =>
    declares(capabilities, "completions") && skipped("The server declares completions."),
  what: "A completion, which the server does not declare,",
  async trial(session, step, lab) {
    const [params = completionOf(NO_SUCH_PROMPT)] = await completable(lab);
    return session.request("completion/complete", params, step);
  },
  expect: [errorCode(ERROR.methodNotFound)],
});

const invalidLevel = trial({
  id: "logging/invalid-level",
  title: "An unknown log level gets -32602",
  party: "server",
  clause: loggingClauses.invalidLevelRefused,
  fix: "Accept only the eight syslog levels, and answer any other with error -32602.",
  // If it is accepted, the session has no known level until we set it back.
  last: true,
  unless: unlessDeclared("logging"),
  what: "A log level that does not exist",
  mark: NO_SUCH_LEVEL,
  control: async (_, lab) => (await levelSet(lab)) ?? usualControl(lab),
  async trial(session, step) {
    if (session.era === "modern") {
      return session.request(session.usual, { _meta: { [META.logLevel]: NO_SUCH_LEVEL } }, step);
    }
    const answer = await session.request("logging/setLevel", { level: NO_SUCH_LEVEL }, step);
    if (answer.ok) await session.request("logging/setLevel", { level: USUAL_LEVEL }, step);
    return answer;
  },
  expect: [invalidParams],
});

export const refusals = [
  resourceNotFound,
  invalidUri,
  unknownPrompt,
  missingArgument,
  unknownCompletion,
  incompleteCompletion,
  undeclaredCompletion,
  invalidLevel,
];
