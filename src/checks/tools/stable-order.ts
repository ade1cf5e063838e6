import { listAll } from "../../client/lists.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped } from "../../engine/outcome.ts";
import { LISTS } from "../../spec/lists.ts";
import { brief } from "../../wire/json.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import { keysIn, keysOn, same, whole } from "../common/list-trials.ts";
import { toolClauses } from "./clauses.ts";

export const stableOrder: Experiment = {
  id: "tools/stable-order",
  title: "Tools keep their order",
  headline: "The order of tools changes between lists",
  party: "server",
  clause: toolClauses.stableOrder,
  fix: "Sort the tools, or keep them in a collection with a fixed order.",
  unless: unlessDeclared("tools"),
  async run(context) {
    const earlier = await whole(context.list("tools"));
    if (earlier.items.length < 2) return skipped("The server has fewer than two tools.");
    const later = await whole(listAll(context.session, "tools"));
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
