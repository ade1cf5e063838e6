import type { Answer } from "../../client/answer.ts";
import { aResult, errorCode } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { held, inconclusive, skipped, type Outcome } from "../../engine/outcome.ts";
import { compare, sendDetectingDrops } from "../../engine/trial.ts";
import { LISTS, type List } from "../../spec/lists.ts";
import { ERROR } from "../../spec/names.ts";
import { stringAt } from "../../wire/json.ts";
import { keysOn, same } from "../common/list-trials.ts";
import { paginationClauses } from "./clauses.ts";

const NO_SUCH_CURSOR = "mcp-witness-no-such-cursor";

type ListTrial = (
  list: List,
  first: Answer,
  second: Answer | undefined,
) => Promise<Outcome | undefined>;

/** Tries each list that the server gave us, and finds the worst. */
async function onEachList(
  context: ExperimentContext,
  none: string,
  attempt: ListTrial,
): Promise<Outcome> {
  const findings = await Promise.all(
    Object.values(LISTS).map(async (list) => {
      const [first, second] = (await context.list(list.member)).pages;
      return first?.ok ? attempt(list, first, second) : undefined;
    }),
  );
  const worst = ["broken", "inconclusive", "held"].map((kind) =>
    findings.find((each) => each?.kind === kind),
  );
  return worst.find(Boolean) ?? skipped(none);
}

export const invalidCursor: Experiment = {
  id: "pagination/invalid-cursor",
  title: "An invalid cursor gets -32602",
  headline: "An invalid cursor does not get -32602",
  party: "server",
  clause: paginationClauses.invalidRefused,
  fix: "Answer with error -32602 when the cursor is not one that the server gave out, even if it gives out none.",
  explainedBy: ["pagination/cursor-advances"],
  run: (context) =>
    onEachList(context, "The server has no list.", async ({ method }, control) => {
      const answer = await sendDetectingDrops(context.session, control, (step) =>
        context.session.request(method, { cursor: NO_SUCH_CURSOR }, step),
      );
      const what = `${method} with an invented cursor`;
      return compare(
        { what, mark: NO_SUCH_CURSOR, expect: [errorCode(ERROR.invalidParams)] },
        answer,
        control,
      );
    }),
};

export const stableCursor: Experiment = {
  id: "pagination/stable-cursor",
  title: "A cursor keeps working",
  headline: "A cursor stops working",
  party: "server",
  clause: paginationClauses.stable,
  fix: "Make a cursor name a place in the list, so that any instance can answer it, more than once.",
  run: (context) =>
    onEachList(context, "No list has a second page.", async (list, _, paginated) => {
      if (!paginated) return undefined;
      const { session } = context;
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
