/** Declared is not implemented: each capability is put to use. */
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../engine/outcome.ts";
import type { Clause } from "../../spec/clause.ts";
import { LISTS, type ListName } from "../../spec/lists.ts";
import { ERROR } from "../../spec/names.ts";
import { stringAt } from "../../wire/json.ts";
import { declares } from "../common/features.ts";
import { calls, completions, levelSet, prompts, reads } from "../common/samples.ts";
import { completionClauses } from "../completion/clauses.ts";
import { loggingClauses } from "../logging/clauses.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

export function unlessDeclared(...path: string[]): Experiment["unless"] {
  return ({ capabilities }) =>
    !declares(capabilities, ...path) && skipped(`The server does not declare ${path.join(".")}.`);
}

const methodOf = ({ request }: Answer) => stringAt(request, "method");
const isMissing = ({ code }: Answer) => code === ERROR.methodNotFound;

function missing(answer: Answer, capability: string, clause?: Clause): Outcome {
  return broken(`The server declares ${capability}, but ${methodOf(answer)} got ${gist(answer)}.`, {
    answer,
    clause,
    marks: [String(answer.code)],
    assertion: `.response != null and .response.error.code != ${ERROR.methodNotFound}`,
  });
}

/** Any error but -32601 may be about what we asked for, and so proves nothing. */
function judgeUses(answers: Answer[], capability: string): Outcome {
  const served = answers.find(({ ok }) => ok);
  if (served) {
    return held(`${methodOf(served)} got a result.`, { answer: served, assertion: aResult.jq });
  }
  const [answer] = answers;
  if (!answer) return skipped("The server lists nothing to try it on.");
  return answers.every(isMissing)
    ? missing(answer, capability)
    : inconclusive(`${methodOf(answer)} got ${gist(answer)}.`, { answer });
}

async function judgeList(context: ExperimentContext, name: ListName): Promise<Outcome> {
  const { capability } = LISTS[name];
  const pages = (await context.list(name)).pages.slice(0, 1);
  const [answer] = pages;
  if (answer?.response?.kind !== "error" || isMissing(answer) || refusalIn(answer.exchange)) {
    return judgeUses(pages, capability);
  }
  // The method is there, and its failure may lie with something behind the server.
  const message = `The server declares ${capability}, but ${methodOf(answer)} got ${gist(answer)}.`;
  return broken(message, { answer, assertion: aResult.jq, atMost: "warn" });
}

function feature(
  id: string,
  name: "tools" | "prompts" | "resources",
  { listed, offered }: Record<"listed" | "offered", Clause>,
  sample: (context: ExperimentContext) => Promise<{ answer: Answer }[]>,
): Experiment {
  return {
    id,
    title: `Declared ${name} can be listed and used`,
    headline: `Declared ${name} cannot be listed or used`,
    party: "server",
    clause: [listed, offered],
    fix: `Implement the methods of ${name} (a list can be empty), or do not declare the capability.`,
    single: true,
    unless: unlessDeclared(name),
    async run(context) {
      const listing = await judgeList(context, name);
      if (listing.kind !== "held") return listing;
      const answers = (await sample(context)).map(({ answer }) => answer);
      const [answer] = answers;
      return answer && answers.every(isMissing) ? missing(answer, name, offered) : listing;
    },
  };
}

export const templatesImplemented: Experiment = {
  id: "capabilities/templates-implemented",
  title: "Resource templates can be listed",
  headline: "Resource templates cannot be listed",
  party: "server",
  clause: resourceClauses.templatesOffered,
  fix: "Answer resources/templates/list with an empty list. Clients send it to any server with resources.",
  explainedBy: ["capabilities/resources-implemented"],
  single: true,
  unless: unlessDeclared("resources"),
  run: (context) => judgeList(context, "resourceTemplates"),
};

export const subscribeImplemented: Experiment = {
  id: "capabilities/subscribe-implemented",
  title: "Declared subscriptions are taken",
  headline: "Subscriptions are declared but refused",
  party: "server",
  clause: resourceClauses.subscribable,
  fix: "Implement resources/subscribe and resources/unsubscribe, or do not declare subscribe.",
  unless: unlessDeclared("resources", "subscribe"),
  async run(context) {
    const uri = stringAt((await context.list("resources")).items, 0, "uri");
    if (uri === undefined) return skipped("The server lists no resource to subscribe to.");
    const begun = await context.session.request("resources/subscribe", { uri });
    if (!begun.ok) return judgeUses([begun], "resources.subscribe");
    const ended = await context.session.request("resources/unsubscribe", { uri });
    ended.before = begun.steps;
    return judgeUses([ended], "resources.subscribe");
  },
};

export const loggingImplemented: Experiment = {
  id: "capabilities/logging-implemented",
  title: "Declared logging takes a level",
  headline: "Logging is declared but setting a level fails",
  party: "server",
  clause: loggingClauses.levelSettable,
  fix: "Implement logging/setLevel, or do not declare logging.",
  single: true,
  unless: unlessDeclared("logging"),
  run: async (context) => judgeUses([(await levelSet(context)) ?? []].flat(), "logging"),
};

export const completionsImplemented: Experiment = {
  id: "capabilities/completions-implemented",
  title: "Declared completions are answered",
  headline: "Completions are declared but not answered",
  party: "server",
  clause: completionClauses.offered,
  fix: "Implement completion/complete (no values is an answer), or do not declare completions.",
  single: true,
  unless: unlessDeclared("completions"),
  run: async (context) => judgeUses(await completions(context), "completions"),
};

export const toolsImplemented = feature(
  "capabilities/tools-implemented",
  "tools",
  toolClauses,
  calls,
);
export const promptsImplemented = feature(
  "capabilities/prompts-implemented",
  "prompts",
  promptClauses,
  prompts,
);
export const resourcesImplemented = feature(
  "capabilities/resources-implemented",
  "resources",
  resourceClauses,
  reads,
);
