import type { Rule } from "../../engine/rule.ts";
import { LISTS } from "../../spec/lists.ts";
import { brief } from "../../wire/json.ts";
import { pointAt } from "../common/json-evidence.ts";
import { eachPage } from "../common/pages.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";

const UNIQUE = {
  tools: toolClauses.uniqueNames,
  prompts: promptClauses.uniqueNames,
  resources: resourceClauses.uniqueUris,
};

export const uniqueEntries: Rule = {
  id: "lists/unique-entries",
  title: "No name or URI is listed twice",
  headline: "A name or URI is listed twice",
  party: "server",
  clause: UNIQUE.tools,
  covers: [UNIQUE.prompts, UNIQUE.resources],
  fix: "Give each entry its own name or URI, and list it on one page only.",
  explainedBy: ["pagination/cursor-advances"],
  watch: eachPage((event, { list, keys, depth, walk }, previous) => {
    if (list === LISTS.resourceTemplates || keys.length === 0) return undefined;
    const here = new Set<string>();
    const index = keys.findIndex(
      (key) =>
        key !== undefined && (here.size === here.add(key).size || walk.depths.get(key) !== depth),
    );
    return (
      index >= 0 && {
        ...pointAt(event, ["result", list.member, index, list.key]),
        message: `${list.method} holds ${brief(keys[index])} more than once.`,
        clause: UNIQUE[list.capability],
        after: previous && [previous],
      }
    );
  }),
};
