/** Cursors, and the order of a list. */
import type { Answer } from "../../../client/answer.ts";
import { listAll, type Listing } from "../../../client/lists.ts";
import { aResult, errorCode } from "../../../engine/expectations.ts";
import { paginationClauses } from "../../../spec/clauses/features/pagination.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import { LISTS, type List } from "../../../spec/lists.ts";
import { ERROR } from "../../../spec/names.ts";
import { arrayAt, brief, stringAt } from "../../../wire/json.ts";
import type { Experiment, Lab } from "../../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  Stop,
  type Finding,
} from "../../../engine/finding.ts";
import { compare, patiently } from "../../../engine/trial.ts";
import { unlessDeclared } from "./implemented.ts";

const NO_SUCH_CURSOR = "mcp-witness-no-such-cursor";

const keysOn = ({ result }: Answer, { member, key }: List) =>
  arrayAt(result, member).map((entry) => stringAt(entry, key));
export const keysIn = ({ pages }: Listing, list: List) =>
  pages.flatMap((page) => keysOn(page, list));
export const same = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((key, at) => key === b[at]);

type ListTrial = (
  list: List,
  first: Answer,
  second: Answer | undefined,
) => Promise<Finding | undefined>;

/** Tries each list that the server gave us, and finds the worst. */
async function onEachList(lab: Lab, none: string, attempt: ListTrial): Promise<Finding> {
  const findings = await Promise.all(
    Object.values(LISTS).map(async (list) => {
      const [first, second] = (await lab.list(list.member)).pages;
      return first?.ok ? attempt(list, first, second) : undefined;
    }),
  );
  const worst = ["broken", "inconclusive", "held"].map((kind) =>
    findings.find((each) => each?.kind === kind),
  );
  return worst.find(Boolean) ?? skipped(none);
}

const invalidCursor: Experiment = {
  id: "pagination/invalid-cursor",
  title: "An invalid cursor gets -32602",
  party: "server",
  clause: paginationClauses.invalidRefused,
  fix: "Answer with error -32602 when the cursor is not one that the server gave out, even if it gives out none.",
  explainedBy: ["pagination/cursor-advances"],
  run: (lab) =>
    onEachList(lab, "The server has no list.", async ({ method }, control) => {
      const answer = await patiently(lab.session, control, (step) =>
        lab.session.request(method, { cursor: NO_SUCH_CURSOR }, step),
      );
      const what = `${method} with an invented cursor`;
      return compare(
        { what, mark: NO_SUCH_CURSOR, expect: [errorCode(ERROR.invalidParams)] },
        answer,
        control,
      );
    }),
};

const stableCursor: Experiment = {
  id: "pagination/stable-cursor",
  title: "A cursor keeps working",
  party: "server",
  clause: paginationClauses.stable,
  fix: "Make a cursor name a place in the list, so that any instance can answer it, more than once.",
  run: (lab) =>
    onEachList(lab, "No list has a second page.", async (list, _, paginated) => {
      if (!paginated) return undefined;
      const { session } = lab;
      const first = await session.request(list.method);
      const cursor = stringAt(first.result, "nextCursor");
      if (cursor === undefined) return inconclusive(`${list.method} no longer has a second page.`);
      const steps = first.steps;
      const pages: Answer[] = [];
      for (const use of ["its own cursor", "a cursor for the second time"]) {
        const page = await session.request(list.method, { cursor });
        page.before = [...steps];
        steps.push(page.exchange);
        pages.push(page);
        if (!page.ok)
          return compare({ what: `${list.method} with ${use}`, expect: [aResult] }, page);
      }
      const [once = [], twice = []] = pages.map((page) => keysOn(page, list));
      return same(once.sort(), twice.sort())
        ? held("A cursor gave the same page twice.")
        : inconclusive(
            `One cursor of ${list.method} gave two different pages; the list may have changed.`,
          );
    }),
};

export async function whole(listing: Promise<Listing>): Promise<Listing> {
  if ((await listing).ended === "complete") return listing;
  throw new Stop(inconclusive("We could not read the list to its end."));
}

const stableOrder: Experiment = {
  id: "tools/stable-order",
  title: "Tools keep their order",
  party: "server",
  clause: toolClauses.stableOrder,
  fix: "Sort the tools, or keep them in a collection with a fixed order.",
  unless: unlessDeclared("tools"),
  async run(lab) {
    const earlier = await whole(lab.list("tools"));
    if (earlier.items.length < 2) return skipped("The server has fewer than two tools.");
    const later = await whole(listAll(lab.session, "tools"));
    const [before, after] = [keysIn(earlier, LISTS.tools), keysIn(later, LISTS.tools)];
    if (same(before, after)) return held("Two readings of the list had the same order.");
    if (!same(before.toSorted(), after.toSorted()))
      return inconclusive("The tools changed between two readings.");
    const place = before.findIndex((name, at) => name !== after[at]);
    const page = later.pages.findIndex((each) => keysOn(each, LISTS.tools).includes(after[place]));
    return broken(
      `Place ${place + 1} in the list went to ${brief(before[place])}, and then to ${brief(after[place])}.`,
      {
        answer: later.pages[page],
        control: earlier.pages[page],
        trial: [earlier, later].flatMap(({ pages }, reading) => {
          const answer = pages[page];
          return !answer ? [] : reading === 0 ? answer.steps : answer.exchange;
        }),
        marks: [JSON.stringify(after[place])],
        assertion: "[.answers[-2:][] | [.response.result.tools[].name]] | .[0] == .[1]",
      },
    );
  },
};

export const lists = [invalidCursor, stableCursor, stableOrder];
