/** The frame for a rule that judges each tool in a list. */
import type { MessageEvent } from "../../capture/events.ts";
import { answersTo } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import type { Revision } from "../../spec/revisions.ts";
import { arrayAt, brief, isObject, type JsonObject, type JsonPath } from "../../wire/json.ts";
import { resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";

export interface ToolFlaw extends Pick<Breach, "atMost" | "clause" | "fix"> {
  /** From the tool. */
  path: JsonPath;
  /** Follows "The tool NAME". */
  problem: string;
  /** Whole sentences to add. */
  remark?: string;
}

/** Undefined when the tool has nothing that the rule is about, and false when that is in order. */
export type ToolTest = (tool: JsonObject, revision: Revision) => ToolFlaw | false | undefined;

/** The text of the tools, which is quick to compare. A long list often comes again unchanged. */
function spellingOf({ text, batch }: MessageEvent): string | undefined {
  const start = text.indexOf('"tools"');
  return batch || start < 0 ? undefined : text.slice(start, text.lastIndexOf("]"));
}

export function eachTool(test: ToolTest): Rule["watch"] {
  return (tally) => {
    const latest = new Map<Revision, { spelling?: string; outcomes: ReturnType<ToolTest>[] }>();
    return {
      only: answersTo("tools/list"),
      message(event) {
        const result = resultFor(event, "tools/list");
        const { revision } = event;
        if (!result || !revision) return;
        const spelling = spellingOf(event);
        const last = latest.get(revision);
        const outcomes =
          spelling && spelling === last?.spelling
            ? last.outcomes
            : arrayAt(result, "tools").map((tool) =>
                isObject(tool) ? test(tool, revision) : undefined,
              );
        latest.set(revision, { spelling, outcomes });
        if (outcomes.some((outcome) => outcome !== undefined)) {
          tally.saw(event, firstBreach(event, result, outcomes));
        }
      },
    };
  };
}

function firstBreach(
  event: MessageEvent,
  result: JsonObject,
  outcomes: ReturnType<ToolTest>[],
): Breach | undefined {
  const certain = outcomes.findIndex((flaw) => flaw && !flaw.atMost);
  const index = certain >= 0 ? certain : outcomes.findIndex(Boolean);
  const flaw = outcomes[index];
  if (!flaw) return undefined;
  const { path, problem, remark, ...closer } = flaw;
  const name = brief((arrayAt(result, "tools")[index] as JsonObject).name);
  const others = outcomes.filter(Boolean).length - 1;
  const rest = others > 0 ? ` (the first of ${others + 1} such tools on this page)` : "";
  return {
    ...pointAt(event, ["result", "tools", index, ...path]),
    ...closer,
    message: `The tool ${name} ${problem}${rest}.${remark ? ` ${remark}` : ""}`,
  };
}
