/** Seeded plans for sessions: which variations each combines, and in what order it asks. */
import { createHash } from "node:crypto";
import { LISTS } from "../../client/lists.ts";
import { appliesTo } from "../../engine/check.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import type { VariationForm, Variation } from "../../engine/variation.ts";

/** One way in which a session departs from the by-hand exchange. */
export type Choice = { name: string } & (
  | { kind: "form"; form: VariationForm; variation: Variation }
  /** A further request, ahead of the usual one. */
  | { kind: "request"; method: string }
  /** The requests leave without waiting for each other. */
  | { kind: "overlap" }
  /** In the modern era, `server/discover` is not the first request. */
  | { kind: "no-greeting" }
);

export type ExploredServer = Pick<
  ExperimentContext,
  "revision" | "era" | "transport" | "capabilities" | "variations"
>;

/** How many plans are drawn for each that is walked. */
const CANDIDATES = 24;
/** A timed variation costs seconds, so it is in the tenth session and few others. */
const TIMED = { first: 9, every: 100 };

/** The choices within a group exclude each other. */
export function choicesFor({
  revision,
  era,
  transport,
  capabilities,
  variations,
}: ExploredServer): Choice[][] {
  const forms = variations
    .filter((variation) => appliesTo(variation, revision, transport))
    .map((variation) =>
      variation.forms.map((form): Choice => ({ kind: "form", name: form.name, form, variation })),
    );
  const lists = [LISTS.tools, LISTS.resources, LISTS.prompts].filter(
    ({ capability }) => capabilities[capability],
  );
  const orderings: Choice[] = [
    ...lists.map(({ method }): Choice => ({
      kind: "request",
      name: `a ${method} request`,
      method,
    })),
    { kind: "overlap", name: "requests sent without waiting for each other" },
  ];
  orderings.push(
    era === "modern"
      ? { kind: "no-greeting", name: "no `server/discover` first" }
      : { kind: "request", name: "a ping request", method: "ping" },
  );
  return [...forms, ...orderings.map((choice) => [choice])];
}

export const isTimed = (choice: Choice) =>
  choice.kind === "form" && choice.variation.timed === true;

/** Numbers from 0 to 1 that depend on the seed alone. */
function numbersFrom(seed: number): () => number {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

/** Of each few plans that it draws it takes the one with the most pairs not yet tried together. */
export class Planner {
  readonly #next: () => number;
  readonly #tried = new Set<string>();
  #groups: Choice[][];
  #planned = 0;

  constructor(groups: Choice[][], seed: number) {
    this.#groups = groups;
    this.#next = numbersFrom(seed);
  }

  /** The pairs of choices that have worked together, of those that can be combined. */
  get pairs(): { tried: number; of: number } {
    const groups = this.#groups.map((group) => group.filter((choice) => !isTimed(choice)));
    const all = groups.flatMap((group, at) =>
      group.flatMap((choice) =>
        groups
          .slice(at + 1)
          .flat()
          .map((other) => pairOf(choice, other)),
      ),
    );
    return { tried: all.filter((pair) => this.#tried.has(pair)).length, of: all.length };
  }

  plan(): Choice[] {
    const timed = this.#planned++ % TIMED.every === TIMED.first;
    const candidates = Array.from({ length: CANDIDATES }, () => {
      const plan = this.#draw(timed);
      return { plan, novelty: pairsIn(plan).filter((pair) => !this.#tried.has(pair)).length };
    });
    return candidates.reduce((best, other) => (other.novelty > best.novelty ? other : best)).plan;
  }

  worked(plan: Choice[]): void {
    for (const pair of pairsIn(plan)) this.#tried.add(pair);
  }

  /** A choice that fails by itself would hide every combination that it is part of. */
  leaveOut(choice: Choice): void {
    this.#groups = this.#groups.map((group) => group.filter((other) => other !== choice));
  }

  #draw(timed: boolean): Choice[] {
    // One variation can mask what another does, so some sessions have few and some have many.
    const density = 0.2 + 0.7 * this.#next();
    const drawn = this.#groups.flatMap((group) => {
      const choice = group[Math.floor(this.#next() * group.length)];
      return choice && (isTimed(choice) ? timed : this.#next() < density) ? [choice] : [];
    });
    // Edits keep the order of the table, on which they rely. Requests come in any order.
    const ranked = drawn.map((choice) => ({
      choice,
      rank: choice.kind === "form" ? 0 : 1 + this.#next(),
    }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice);
  }
}

const pairOf = (a: Choice, b: Choice) =>
  a.name < b.name ? `${a.name}\n${b.name}` : `${b.name}\n${a.name}`;

function pairsIn(plan: Choice[]): string[] {
  return plan.flatMap((choice, at) => plan.slice(at + 1).map((other) => pairOf(choice, other)));
}
