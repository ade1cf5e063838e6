/** OpenAI's Chat Completions API. */
import { arrayAt, at, stringAt, type JsonObject } from "../../wire/json.ts";
import { LAST_WORDS, textIn, type ModelApi } from "./api.ts";

function chunk(delta: JsonObject, reason: string | null): string {
  const choices = [{ index: 0, delta, finish_reason: reason }];
  return `data: ${JSON.stringify({ id: "mock", object: "chat.completion.chunk", choices })}\n\n`;
}

export const chatApi: ModelApi = {
  path: /\/chat\/completions$/,
  read(body) {
    const answers = arrayAt(body, "messages").filter((message) => at(message, "role") === "tool");
    return {
      tools: arrayAt(body, "tools").map((tool) => ({
        name: stringAt(tool, "function", "name") ?? "",
        description: stringAt(tool, "function", "description"),
        schema: at(tool, "function", "parameters"),
      })),
      results: new Map(
        answers.map((one) => [stringAt(one, "tool_call_id") ?? "", textIn(at(one, "content"))]),
      ),
      text: textIn(at(body, "messages")),
    };
  },
  events(call) {
    const calls = call && [
      {
        index: 0,
        id: call.id,
        type: "function",
        function: { name: call.tool.name, arguments: JSON.stringify(call.args) },
      },
    ];
    return [
      chunk(
        { role: "assistant", ...(calls ? { tool_calls: calls } : { content: LAST_WORDS }) },
        null,
      ),
      chunk({}, calls ? "tool_calls" : "stop"),
      "data: [DONE]\n\n",
    ];
  },
};
