/** Tells the proxy from the server, by sending the failing exchange to the server itself. */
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
import { chunkedBody, headerNameCase } from "../../checks/http/variations.ts";
import type { Check } from "../../engine/check.ts";
import type { Step } from "../../script/step.ts";

/** Something that proxies do to requests. */
interface Habit extends ProxyChange {
  edit: (headers: Header[]) => Header[];
  /** The variation that obliges the server to accept it. */
  permitted?: Check;
  /** The server gives the same answer to a wrong value, so the header may be changed in any way. */
  unproven?: boolean;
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
      permitted: headerNameCase,
      edit: (headers) => headers.map(([name, value]) => [name.toLowerCase(), value]),
    },
    { description: "passes the body on in chunks", permitted: chunkedBody, edit: chunked },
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

/**
 * The habit that makes the server itself give the answer that comes through the proxy. A matching
 * answer proves nothing if a wrong value in that header, or another habit, draws it too.
 */
async function imitated(
  { trial, symptom, attempts }: ReducedFailure,
  behind: Replays,
): Promise<Habit | undefined> {
  // A proxy that rewrites a header does so every time.
  if (attempts.failed < attempts.made) return undefined;
  const matches = async (edit: Habit["edit"]) => {
    const steps = trial.steps.map((step) => ({ ...step, headers: edit(step.headers) }));
    return (await behind.run(steps, true)).symptom?.text === symptom.text;
  };
  for (const habit of habitsFor(trial.steps.at(-1))) {
    if (!(await matches(habit.edit))) continue;
    const { header: name } = habit;
    const wrong = (line: Header): Header => (sameName(line[0], name ?? "") ? [line[0], "0"] : line);
    const ambiguous = name !== undefined && (await matches((headers) => headers.map(wrong)));
    return ambiguous ? { ...habit, unproven: true } : habit;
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
  const changes = habit?.unproven ? [] : habit ? [habit] : seen;
  const finding = habit?.unproven
    ? `The server gives that answer to any ${habit.header} header that it cannot use, so what the proxy does is not proven. A capture from behind the proxy would show it.`
    : habit
      ? `The server gives that very answer to an exchange that is changed as by a proxy that ${habit.description}.`
      : changes.length > 0
        ? `The proxy ${changes.map(({ description }) => description).join(", and ")}.`
        : "No change to one header makes the server answer so, so the proxy answers by itself or changes something else.";
  const sentences = [
    describeFailure(cause),
    `It failed ${attempts.failed} of ${attempts.made} times through the proxy, and 0 of ${attempts.made} sent straight to the server.`,
    finding,
  ];

  const permitted = habit?.permitted;
  const check = permitted ?? (changes.length > 0 ? settleChecks.forwarded : settleChecks.relayed);
  // A proxy that turns a request away on purpose breaks no clause of HTTP.
  const atMost: Ceiling | undefined = habit?.unproven
    ? "warn"
    : changes.length === 0
      ? OWN_ANSWERS.get(cause.symptom.status)
      : undefined;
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
