/** Tells the proxy from the server, by sending the failing exchange to the server itself. */
import type { Variation } from "../../engine/variation.ts";
import * as httpVariations from "../../checks/http/variations.ts";
import type { Ceiling } from "../../engine/check.ts";
import { resultOf } from "../../engine/outcome.ts";
import type { Revision } from "../../spec/revisions.ts";
import { headerValues, sameName, withoutHeader, type Header } from "../../wire/headers.ts";
import type { ReducedFailure } from "../reduce/reduction.ts";
import { settleChecks } from "../../checks/settle/rulings.ts";
import type { Difference } from "../reduce/difference.ts";
import { evidenceOf, exchangesOf } from "../ruling/evidence.ts";

import { OWN_ANSWERS, answerChanges, lostHeaderCase, type ProxyChange } from "./proxy-changes.ts";
import type { Replays } from "../play/replays.ts";
import { describeFailure, reproCaseOf } from "../ruling/on-differences.ts";
import type { Ruling } from "../ruling/ruling.ts";
import { variation } from "../ruling/permission.ts";
import type { Step } from "../../script/step.ts";

/** Something that proxies do to requests. */
interface Habit extends ProxyChange {
  edit: (headers: Header[]) => Header[];
  /** The variation that obliges the server to accept it. */
  permitted?: Variation;
}

function habitsFor(step: Step | undefined): Habit[] {
  const names = (step?.headers ?? [])
    .map(([name]) => name)
    .filter((name) => !/^(host|content-length)$/i.test(name));
  const chunked = (headers: Header[]): Header[] =>
    headers.map((line) =>
      sameName(line[0], "content-length") ? ["Transfer-Encoding", "chunked"] : line,
    );
  return [
    {
      description: "writes header names in lower case",
      permitted: httpVariations.headerNameCase,
      edit: (headers) => headers.map(([name, value]) => [name.toLowerCase(), value]),
    },
    {
      description: "passes the body on in chunks",
      permitted: httpVariations.chunkedBody,
      edit: chunked,
    },
    ...names.map((name): Habit => ({
      description: `drops the ${name} header of requests`,
      header: name,
      edit: (headers) => withoutHeader(headers, name),
    })),
    ...names.map((name): Habit => ({
      description: `sends the ${name} header of requests twice`,
      header: name,
      edit: (headers) => [
        ...headers,
        ...headerValues(headers, name).map((value): Header => [name, value]),
      ],
    })),
  ];
}

/** The habit that makes the server itself give the answer that comes through the proxy. */
async function imitated(
  { trial, symptom }: ReducedFailure,
  behind: Replays,
): Promise<Habit | undefined> {
  for (const habit of habitsFor(trial.steps.at(-1))) {
    const run = await behind.run(
      trial.steps.map((step) => ({ ...step, headers: habit.edit(step.headers) })),
      true,
    );
    if (run.symptom?.text === symptom.text) return habit;
  }
  return undefined;
}

export async function ruleOnProxy(
  ruling: Ruling,
  cause: ReducedFailure,
  behind: Replays,
  revision: Revision,
): Promise<Ruling> {
  const { trial, attempts } = cause;
  const direct = await behind.run(trial.steps);
  let failed = direct.symptom;
  for (let made = 1; !failed && made < attempts.made; made++)
    failed = (await behind.run(trial.steps)).symptom;
  if (failed)
    return {
      ...ruling,
      sentences: [
        ...ruling.sentences,
        `The proxy is not the cause: sent straight to the server, the same exchange gets ${failed.text}.`,
      ],
    };

  const seen = trial.turns.flatMap((turn, at) => {
    const other = direct.turns[at];
    return other && other.head?.status === turn.head?.status
      ? answerChanges(turn, other).filter(({ header }) => header)
      : [];
  });
  const habit = seen.length > 0 ? undefined : await imitated(cause, behind);
  const changes = habit ? [habit] : seen;
  const finding = habit
    ? `The server gives that very answer to an exchange that is changed as by a proxy that ${habit.description}.`
    : changes.length > 0
      ? `The proxy ${changes.map(({ description }) => description).join(", and ")}.`
      : "No change to one header makes the server answer so, so the proxy answers by itself or changes something else.";
  const sentences = [
    describeFailure(cause),
    `It failed ${attempts.failed} of ${attempts.made} times through the proxy, and 0 of ${attempts.made} sent straight to the server.`,
    finding,
  ];

  const permitted =
    habit?.permitted === undefined ? undefined : variation(habit.permitted, revision).check;
  const check = permitted ?? (changes.length > 0 ? settleChecks.forwarded : settleChecks.relayed);
  // A proxy that turns a request away on purpose breaks no clause of HTTP.
  const atMost: Ceiling | undefined =
    changes.length === 0 ? OWN_ANSWERS.get(cause.symptom.status) : undefined;
  const evidence = {
    ...evidenceOf(cause),
    control: exchangesOf(direct.turns),
    contrast: {
      works: "straight to the server",
      fails: `through the proxy → ${cause.symptom.text}`,
    },
  };
  const result = resultOf(check, revision, {
    kind: "broken",
    message: changes.length > 0 ? `The proxy ${changes[0]?.description}.` : describeFailure(cause),
    attempts,
    evidence,
    atMost,
  });
  const blamed = (description: string) => ({
    description,
    party: check.party,
    clause: result.clause,
  });
  const own = cause.differences.map(({ description }: Difference) =>
    changes.length > 0 ? { description } : blamed(description),
  );
  const differences = [
    ...changes.map(({ description }) => blamed(`the proxy ${description}`)),
    ...own,
  ];
  return {
    party: check.party,
    sentences: permitted
      ? [
          ...sentences,
          `A proxy may do that, so the server breaks a MUST (${result.clause.document}).`,
        ]
      : sentences,
    differences:
      differences.length > 0 ? differences : [blamed("the exchange goes through the proxy")],
    results: [result],
    attempts,
    cases: [lostHeaderCase(changes, trial.turns, result) ?? reproCaseOf(cause, result)],
  };
}
