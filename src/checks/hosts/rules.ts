/** The limits that `check` and `judge` report: those that an ordinary server stays within. */
import { answersTo } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { isListedTool, offerOf, type ListedTool } from "../../host-profiles/offer.ts";
import type { LimitName } from "../../host-profiles/predict.ts";
import { PROFILES } from "../../host-profiles/profiles.ts";
import { whatHostsDo } from "../../host-profiles/wording.ts";
import { arrayAt, brief, formatPath, stringAt } from "../../wire/json.ts";
import { resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { followPages, type PageWalk } from "../common/pages.ts";
import { eachTool } from "../tools/listed-tools.ts";
import { LIMIT_CHECKS } from "./limits.ts";

/** `trait` follows "The tool NAME has". */
const ofEachTool = (limit: LimitName, trait: string): Rule => ({
  ...LIMIT_CHECKS[limit],
  watch: eachTool((tool) => {
    if (!isListedTool(tool)) return undefined;
    const found = whatHostsDo(offerOf([tool]), limit);
    if (!found) return false;
    const { path = [] } = found.first;
    const place = path.length > 1 ? ` at ${formatPath(path)}` : "";
    return { path, problem: `has ${trait}${place}`, remark: found.sentence };
  }),
});

const ofWholeList = (
  limit: LimitName,
  say: (tools: ListedTool[], lost: string) => string,
): Rule => ({
  ...LIMIT_CHECKS[limit],
  watch(tally) {
    const pagesIn = followPages();
    const listed = new WeakMap<PageWalk, ListedTool[]>();
    return {
      only: answersTo("tools/list"),
      message(event) {
        const [page] = pagesIn(event) ?? [];
        if (page?.list.member !== "tools" || !page.walk.fromStart) return;
        const own = arrayAt(resultFor(event, "tools/list"), "tools").filter(isListedTool);
        const tools = listed.get(page.walk) ?? [];
        listed.set(page.walk, tools);
        for (const tool of own) tools.push(tool);
        if (page.next !== undefined) return;
        const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()];
        const found = whatHostsDo(offerOf(distinct), limit);
        if (!found) return tally.saw(event);
        const index = own.findIndex(({ name }) => name === found.first.tool);
        tally.saw(event, {
          ...pointAt(event, ["result", "tools", index < 0 ? own.length - 1 : index, "name"]),
          message: `${say(distinct, brief(found.first.tool))}. ${found.sentence}`,
        });
      },
    };
  },
});

/** No host cuts a result whose message is shorter. Half leaves room for JSON that is written anew. */
const NEVER_CUT =
  Math.min(
    ...PROFILES.flatMap(({ facts }) => facts.resultSize?.value ?? []).flatMap(
      ({ characters, lines }) => [characters, lines ?? Infinity],
    ),
  ) / 2;

const resultSize: Rule = {
  ...LIMIT_CHECKS.resultSize,
  watch: (tally) => ({
    only: answersTo("tools/call"),
    message(event) {
      const result = resultFor(event, "tools/call");
      if (!result?.content) return;
      if (event.text.length < NEVER_CUT) return tally.saw(event);
      const tool = stringAt(event.answers?.params, "name") ?? "";
      const samples = [{ tool, args: {}, result }];
      const found = whatHostsDo({ ...offerOf([]), samples }, "resultSize");
      tally.saw(
        event,
        found && {
          ...pointAt(event, ["result", "content"]),
          message: `The tool ${brief(tool)} returned a message of ${event.text.length} characters. ${found.sentence}`,
        },
      );
    },
  }),
};

export const hostRules: Rule[] = [
  ofWholeList("toolCount", (tools) => `The server lists ${tools.length} tools`),
  ofWholeList("renaming", (_, lost) => `Hosts rename the tool ${lost}`),
  ofEachTool("namePattern", "a name that some hosts refuse"),
  ofEachTool("arrayWithoutItems", "an array without items"),
  ofEachTool("tupleItems", "a list in items"),
  ofEachTool("typeList", "a list in type"),
  ofEachTool("invalidInDraft07", "a value that draft-07 does not allow"),
  ofEachTool("schemaBytes", "a large input schema"),
  ofEachTool("descriptionBytes", "a long description"),
  resultSize,
];
