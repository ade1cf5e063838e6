/** `--explore`: walks seeded sessions, and shrinks one that fails to the choices that matter. */
import { randomInt } from "node:crypto";
import { refusalIn } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import { reduce, repeatsFor } from "../../client/reducer.ts";
import { citationFor, severity, type Ceiling } from "../../engine/check.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  EndAttempt,
  working,
  type Outcome,
} from "../../engine/outcome.ts";
import type { CheckOptions } from "../../engine/runner/options.ts";
import { assertionFor, worked } from "../../engine/try-variation.ts";
import { fixtureOf } from "../../script/http-file/fixture.ts";
import { plural } from "../../results/quantities.ts";
import type { Attempts } from "../../results/result.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";
import { choicesFor, isTimed, Planner, type Choice } from "./plans.ts";
import { walk } from "./walk.ts";

interface Shrunk {
  choices: Choice[];
  answer: Answer;
  control: Answer;
  attempts: Attempts;
}

const ATTEMPTS = { steady: 3, flaky: 12 };
const SHRINK_BUDGET = 300;

/** One run has one seed, in every revision. */
const seeds = new WeakMap<CheckOptions, number>();

function seedOf(options: CheckOptions): number {
  const seed = options.seed ?? seeds.get(options) ?? randomInt(1_000_000);
  seeds.set(options, seed);
  return seed;
}

export const combinations: Experiment = {
  id: "explore/combinations",
  title: "Variations are accepted in any combination",
  headline: "A combination of permitted variations fails",
  party: "server",
  clause: jsonrpcClauses.validAccepted,
  fix: "Find the code that only this combination reaches: each of its parts works without the others.",
  session: "own",
  single: true,
  last: true,
  unless: ({ options }) => !options.explore && skipped("It walks many sessions.", "--explore N"),
  run: explore,
};

async function explore(context: ExperimentContext): Promise<Outcome> {
  const { explore: count = 0, quick, only, skip, signal } = context.options;
  const seed = seedOf(context.options);
  const groups = choicesFor(context).map((group) =>
    group.filter((choice) => !quick || !isTimed(choice)),
  );
  const planner = new Planner(groups, seed);
  const alone: Choice[] = [];
  let mild: Outcome | undefined;
  let passing = 0;
  for (let number = 1; number <= count; number++) {
    if (signal?.aborted)
      return (
        mild ?? inconclusive(`The run was interrupted after ${plural(number - 1, "session")}.`)
      );
    const plan = planner.plan();
    const answer = await walk(context, plan);
    const shrunk = worked(answer) ? undefined : await shrink(context, plan, answer);
    if (!shrunk) {
      if (worked(answer)) planner.worked(plan);
      else passing++;
      continue;
    }
    const [first, second] = shrunk.choices;
    const doubtful = shrunk.choices.find((choice) => ceilingOf(choice, shrunk.answer, context));
    // What fails by itself has a check of its own, unless the user has left that out.
    const checkedAlone = first?.kind === "request" || (!only?.length && !skip?.length);
    if (first && !second && checkedAlone) alone.push(first);
    else if (!doubtful) return findingOf(shrunk, context, seed, number);
    else mild ??= findingOf(shrunk, context, seed, number);
    planner.leaveOut(doubtful ?? (first as Choice));
  }
  if (mild) return mild;
  const { tried, of } = planner.pairs;
  const walked = `${plural(count, "session")} from seed ${seed} tried ${tried} of ${of} pairs of variations`;
  if (alone.length > 0)
    context.note(
      `Exploring left out what fails by itself: ${alone.map(({ name }) => name).join("; ")}.`,
    );
  if (passing > 0)
    return inconclusive(`${walked}, and ${passing} failed in a way that did not come back.`, {
      seed,
    });
  return tried === 0 && alone.length > 0
    ? inconclusive(`${walked}: each had one that fails by itself.`, { seed })
    : held(`${walked}, and no combination failed.`);
}

const markOf = ({ status, code, failure, ok }: Answer) => [status, code, failure?.kind, ok].join();

/** Undefined when the failure does not come back. */
async function shrink(
  context: ExperimentContext,
  plan: Choice[],
  seen: Answer,
): Promise<Shrunk | undefined> {
  if (refusalIn(seen.exchange) === "throttled" || seen.failure?.unsent) {
    throw new EndAttempt(inconclusive(`A session got ${gist(seen)}.`, { answer: seen }));
  }
  const same = (answer: Answer) => !worked(answer) && markOf(answer) === markOf(seen);
  const tally = async (choices: Choice[], times: number): Promise<Answer[]> => {
    const answers: Answer[] = [];
    while (answers.length < times)
      answers.push(await walk(context, choices, answers.length === times - 1));
    return answers;
  };
  const count = (answers: Answer[]) => ({
    made: answers.length,
    failed: answers.filter(same).length,
  });
  const fails = async (choices: Choice[]) => same(await walk(context, choices));
  // Each walk with a pause takes seconds, so the pause goes first if it can.
  const hasty = plan.filter((choice) => !isTimed(choice));
  const suspects = hasty.length < plan.length && (await fails(hasty)) ? hasty : plan;

  const steady = (await fails(suspects)) && (await fails(suspects));
  const rate = steady ? { made: 1, failed: 1 } : count(await tally(suspects, ATTEMPTS.flaky));
  if (rate.failed === 0) return undefined;
  const repeats = repeatsFor(rate);
  const { kept } = await reduce(suspects, fails, { repeats, budget: SHRINK_BUDGET });
  const times = Math.max(ATTEMPTS.steady, 2 * repeats);
  const answers = await tally(kept, times);
  const controls = await tally([], times);
  const control = await working(
    controls.find((other) => !worked(other)) ?? (controls[0] as Answer),
  );
  const answer = answers.findLast(same);
  return answer && { choices: kept, answer, control, attempts: count(answers) };
}

/** A combination must be accepted only as surely as its least certain part. */
function ceilingOf(
  choice: Choice,
  { status }: Answer,
  { revision }: ExperimentContext,
): Ceiling | undefined {
  if (choice.kind !== "form") return choice.kind === "overlap" ? "warn" : undefined;
  if (isTimed(choice) && status === 404) return "advisory";
  const verdict = severity(
    citationFor(choice.variation, revision)?.level ?? "MAY",
    choice.variation.atMost,
  );
  return verdict === "fail" ? undefined : verdict;
}

function findingOf(
  { choices, answer, control, attempts }: Shrunk,
  context: ExperimentContext,
  seed: number,
  number: number,
): Outcome {
  const names = choices.map(({ name }) => name).join(" and ");
  const asked = typeof answer.request?.method === "string" ? answer.request.method : "a request";
  const got = answer.ok ? `the id ${idKey(answer.response?.id) || "missing"}` : gist(answer);
  const found = `${attempts.failed} of ${attempts.made} times; session ${number} of seed ${seed}`;
  const message = `With ${names}, ${asked} got ${got} (${found}); without ${choices.length > 1 ? "any one of these" : "that"}, it works.`;
  const ceilings = choices.map((choice) => ceilingOf(choice, answer, context));
  const forms = choices.filter((choice) => choice.kind === "form");
  const assertion = assertionFor(answer);
  const { id: check, title } = combinations;
  return broken(message, {
    answer,
    control,
    seed,
    assertion,
    clause: [forms[0]?.variation.clause ?? []]
      .flat()
      .find(({ sources }) => sources[context.revision]),
    atMost: ceilings.includes("advisory") ? "advisory" : ceilings.find(Boolean),
    marks: forms.flatMap(({ form }) => form.mark ?? []),
    contrast: {
      works: `the by-hand exchange → ${control.status ?? "a result"}`,
      fails: `${names} → ${answer.status ?? got}`,
    },
    fixture: fixtureOf(answer.steps, assertion, {
      check,
      title,
      message,
      revision: context.revision,
    }).http,
  });
}
