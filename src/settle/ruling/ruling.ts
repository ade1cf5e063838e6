/** What settling a dispute comes to, before it is a report. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Attempts, Party, Result } from "../../results/result.ts";
import type { Problem } from "../../results/run.ts";
import type { Settlement } from "../../results/settlement.ts";
import type { ExpectedAnswer } from "./evidence.ts";

/** An exchange that fails, for the bundle to send again. */
export interface ReproCase {
  trial: Exchange[];
  control?: Exchange[];
  /** `unmarked` is an answer without the bytes that a rule marked in this one. */
  expected: ExpectedAnswer | { header: string } | { member: string } | "unmarked";
  /** The error that it gets now, which is no mended answer. */
  refused?: number;
  assertion: string;
  /** The tries that a flaky failure needs. */
  tries: number;
  result?: Result;
}

export interface Ruling {
  party: Settlement["party"];
  component?: Settlement["component"];
  also?: Party[];
  sentences: string[];
  differences?: Settlement["differences"];
  /** Those that the ruling rests on come first. */
  results?: Result[];
  attempts?: Attempts;
  cases?: ReproCase[];
  problem?: Problem;
  liveRunWouldAdd?: string;
  notes?: string[];
}

/** The next step where only running the client can show what it chokes on. */
export const CLIENT_ON_TRIAL =
  "Run the client against the recorded answers: add --client 'COMMAND {url}', or {command} on stdio.";

export function isParty(party: Ruling["party"]): party is Party {
  return party !== "none" && party !== "undetermined";
}

export function capitalized(text: string): string {
  return text
    .replace(/^the /, "The ")
    .replace(/^(a|by|what|there|lines|with) /, (word) =>
      word.replace(/^./, (first) => first.toUpperCase()),
    );
}

/** The rulings on several causes as one. The first party at fault leads. */
export function joined(all: Ruling[]): Ruling {
  const faultOf = ({ party, results }: Ruling) => results?.[0]?.check ?? party;
  const rulings = all.filter((one) => all.find((other) => faultOf(other) === faultOf(one)) === one);
  const alike = all
    .filter((one) => !rulings.includes(one))
    .map(({ differences = [] }) => differences.map(({ description }) => description).join(" and "))
    .map((when) => `The same fault shows when ${when}.`);
  const [party, ...also] = new Set(
    rulings.flatMap((one) => [one.party, ...(one.also ?? [])]).filter(isParty),
  );
  const lead =
    rulings.find((one) => one.party === party) ??
    rulings.find((one) => one.party === "undetermined") ??
    rulings[0];
  const ordered = [
    ...rulings.filter((one) => one === lead),
    ...rulings.filter((one) => one !== lead),
  ];
  return {
    party: party ?? lead?.party ?? "undetermined",
    also,
    sentences: rulings
      .flatMap(({ sentences }, at) =>
        at === 0
          ? sentences
          : ["With that repaired, the session fails for a further cause.", ...sentences],
      )
      .concat(alike),
    differences: rulings.flatMap(({ differences = [] }) => differences),
    results: ordered.flatMap(({ results = [] }) => results),
    attempts: lead?.attempts,
    cases: ordered.flatMap(({ cases = [] }) => cases),
    problem: party ? undefined : lead?.problem,
    notes: rulings.flatMap(({ notes = [] }) => notes),
  };
}
