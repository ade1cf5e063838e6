import { groupBy, isFault, worstFirst } from "../outline.ts";
import type { Column, ProgramRun } from "./columns.ts";
import type { Cell, Role, Row } from "./format.ts";

/** A check, or one feature that `probe` observed for it. */
interface Question {
  check: string;
  label: string;
  feature?: string;
}

function answerIn({ results, observations }: ProgramRun, { check, feature }: Question) {
  const seen = observations.find((other) => other.check === check && other.feature === feature);
  if (seen) return { value: seen.observed, declared: seen.declared };
  // A feature may be the opposite of its check ("polls"), so a bare result cannot stand in for it.
  const own = feature === undefined ? (results.get(check) ?? []) : [];
  if (own.some(isFault)) return { value: "no" as const };
  const verdicts = own.map(({ verdict }) => verdict);
  if (verdicts.includes("inconclusive")) return { value: "inconclusive" as const };
  return { value: verdicts.includes("pass") ? ("yes" as const) : ("not tested" as const) };
}

export function cellOf({ subject, sightings }: Column, question: Question): Cell {
  const answers = sightings.map((sighting) => answerIn(sighting, question));
  const values = new Set(answers.map(({ value }) => value));
  const clearest = (["no", "yes", "inconclusive"] as const).find((value) => values.has(value));
  const results = sightings.flatMap(({ results }) => results.get(question.check) ?? []);
  const [worst] = worstFirst(results.map((result) => ({ ...result, accepted: undefined }))).sort(
    (a, b) => Number(a.verdict === "skip") - Number(b.verdict === "skip"),
  );
  const value = values.has("yes") && values.has("no") ? "mixed" : (clearest ?? "not tested");
  const faults = results.filter(isFault);
  const counted = value === "no" && faults.length > 0 ? faults : results;
  const total = (count: "made" | "failed") =>
    counted.reduce((sum, r) => sum + r.attempts[count], 0);
  const partly = counted === faults && results.some(({ verdict }) => verdict === "pass");
  const revisions = faults.flatMap(({ revision, alsoIn = [] }) => [revision, ...alsoIn]);
  return {
    subject: subject.key,
    value,
    verdict: worst?.verdict,
    declared: answers.find(({ declared }) => declared !== undefined)?.declared,
    onlyIn: partly ? [...new Set(revisions)].sort() : undefined,
    attempts: clearest ? { made: total("made"), failed: total("failed") } : { made: 0, failed: 0 },
    date: subject.dates.at(-1) ?? "",
    method: subject.method,
    conditions: subject.conditions,
    message: worst?.message,
  };
}

function questionsOf(sightings: readonly ProgramRun[]): Question[] {
  const observed = sightings.flatMap(({ observations }) =>
    observations.map(({ check, feature }) => ({ check, feature, label: feature })),
  );
  const detailed = new Set(observed.map(({ check }) => check));
  const plain = sightings
    .flatMap(({ results }) => [...results].filter(([check]) => !detailed.has(check)))
    .map(([check, [first]]): Question => ({ check, label: first?.title ?? check }));
  const distinct = (questions: Question[]) =>
    [...groupBy(questions, ({ check, feature }) => `${check} ${feature}`).values()].flatMap(
      ([first]) => first ?? [],
    );
  return [...distinct(observed), ...distinct(plain).sort((a, b) => a.check.localeCompare(b.check))];
}

/** Without `all`, a check is left out when nobody fell short in it or left it in doubt. */
export function rowsOf(role: Role, columns: readonly Column[], all: boolean): Row[] {
  const own = columns.filter(({ subject }) => subject.role === role);
  return questionsOf(own.flatMap(({ sightings }) => sightings)).flatMap((question) => {
    const cells = own.map((column) => cellOf(column, question));
    const telling = cells.some(({ value }) => value !== "yes" && value !== "not tested");
    if (!all && !telling && question.feature === undefined) return [];
    return { role, check: question.check, label: question.label, cells };
  });
}
