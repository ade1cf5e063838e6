import { requiredArguments } from "../../client/arguments.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { skipped, working } from "../../engine/outcome.ts";
import { compare, sendDetectingDrops, trial } from "../../engine/trial.ts";
import { brief } from "../../wire/json.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import {
  controlAmong,
  invalidParams,
  NO_SUCH_PROMPT,
  unlessAsked,
} from "../common/refusal-trials.ts";
import { prompts } from "../common/samples.ts";
import { promptClauses } from "./clauses.ts";

export const unknownPrompt = trial({
  id: "prompts/unknown-name",
  title: "An unknown prompt gets -32602",
  headline: "An unknown prompt does not get -32602",
  party: "server",
  clause: promptClauses.unknownRefused,
  fix: "Answer with error -32602.",
  explainedBy: ["capabilities/prompts-implemented"],
  unless: unlessDeclared("prompts"),
  what: "A request for a prompt that does not exist",
  mark: NO_SUCH_PROMPT,
  control: (_, context) => controlAmong(prompts(context), context.list("prompts"), invalidParams),
  trial: (session, step) =>
    unlessAsked(session.request("prompts/get", { name: NO_SUCH_PROMPT }, step)),
  expect: [invalidParams],
});

export const missingArgument: Experiment = {
  id: "prompts/missing-argument",
  title: "A missing prompt argument gets -32602",
  headline: "A missing prompt argument does not get -32602",
  party: "server",
  clause: promptClauses.missingArgumentRefused,
  fix: "Answer with error -32602, or do not mark the argument as required.",
  unless: unlessDeclared("prompts"),
  async run(context) {
    const { session } = context;
    const needy = (await prompts(context)).filter(
      ({ entry }) => Object.keys(requiredArguments(entry)).length > 0,
    );
    const sample = needy.find(({ answer }) => answer.ok) ?? needy[0];
    if (!sample) return skipped("No prompt has a required argument.");
    const control = await working(sample.answer);
    const [[left] = [], ...kept] = Object.entries(requiredArguments(sample.entry));
    const params = { name: sample.entry.name, arguments: Object.fromEntries(kept) };
    const answer = await sendDetectingDrops(session, control, (step) =>
      unlessAsked(session.request("prompts/get", params, step)),
    );
    const what = `The prompt ${brief(params.name)} without its argument ${brief(left)}`;
    return compare({ what, expect: [invalidParams] }, answer, control);
  },
};
