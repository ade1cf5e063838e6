import { counted } from "../../../engine/judge/findings/finder.ts";
import { brief } from "../../../wire/json.ts";
import type { FailureKind } from "../dispute.ts";
import { toolErrorOf, toolsWithErrors } from "../tool-calls.ts";

/** Calls that a tool answers with `isError`. */
export const toolErrors: FailureKind = {
  name: "tool-errors",
  find(file) {
    const tools = toolsWithErrors(file);
    const failed = tools.reduce((sum, tool) => sum + tool.failed.length, 0);
    const each = tools
      .slice(0, 5)
      .map((tool) => `${tool.failed.length} of the ${tool.calls} to ${brief(tool.name)}`);
    const summary = `In the file, ${counted(failed, "tool call")} ${failed === 1 ? "ends" : "end"} in a tool error: ${each.join(", ")}.`;
    return tools.flatMap(({ failed: [turn] }) => {
      const symptom = turn && toolErrorOf(turn);
      return symptom ? [{ turn, symptom, summary }] : [];
    });
  },
};
