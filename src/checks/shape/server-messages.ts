import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Rule } from "../../engine/rule.ts";
import { LISTS } from "../../spec/lists.ts";
import { REQUESTS } from "../../spec/places.ts";
import { calls, completions, prompts, reads } from "../common/samples.ts";
import { schemaClauses } from "./clauses.ts";
import { arguable, watchingStructure } from "./inspection.ts";

export const featureSamples: RuleTraffic = {
  async run(context) {
    await Promise.all([reads(context), prompts(context), completions(context), calls(context)]);
    for (const { member, method } of Object.values(LISTS)) {
      const { ended, pages } = await context.list(member);
      if (ended === "too-many-pages")
        context.note(`We read only ${pages.length} pages of ${method}.`);
    }
  },
};

export const serverShape: Rule = {
  id: "shape/server-messages",
  places: REQUESTS,
  title: "Messages have the shape of their revision",
  headline: "A message of the server has the wrong shape for its revision",
  party: "server",
  clause: schemaClauses.followed,
  fix: "Send the member with the type that this revision's schema gives it; leave out an optional member instead of sending null.",
  // The pagination page of 2026-07-28 speaks of a cursor that is null.
  traffic: featureSamples,
  watch: watchingStructure(
    "server",
    ({ path, found }, { session }) =>
      session.era === "modern" && path[0] === "nextCursor" && found === null && arguable,
  ),
};
