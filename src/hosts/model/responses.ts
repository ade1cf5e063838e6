/** OpenAI's Responses API. */
import { arrayAt, at, stringAt, type Json, type JsonObject } from "../../wire/json.ts";
import { LAST_WORDS, textIn, type ModelApi, type SentTool } from "./api.ts";

function toolsIn(tool: Json, namespace?: string): SentTool[] {
  const name = stringAt(tool, "name");
  if (name === undefined) return [];
  if (at(tool, "type") === "namespace") {
    return arrayAt(tool, "tools").flatMap((member) => toolsIn(member, name));
  }
  const description = stringAt(tool, "description");
  return [{ name, namespace, description, schema: at(tool, "parameters") }];
}

function outputOf(item: Json): string {
  const parts = arrayAt(item, "output").map((part) => stringAt(part, "text") ?? "");
  return stringAt(item, "output") ?? parts.join("\n");
}

const event = (type: string, rest: JsonObject) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`;

export const responsesApi: ModelApi = {
  path: /\/responses$/,
  read(body) {
    const outputs = arrayAt(body, "input").filter(
      (item) => at(item, "type") === "function_call_output",
    );
    const groups = arrayAt(body, "tools").filter((tool) => at(tool, "type") === "namespace");
    return {
      tools: arrayAt(body, "tools").flatMap((tool) => toolsIn(tool)),
      results: new Map(outputs.map((item) => [stringAt(item, "call_id") ?? "", outputOf(item)])),
      text: textIn([
        at(body, "instructions") ?? null,
        at(body, "input") ?? null,
        ...groups.map((group) => at(group, "description") ?? null),
      ]),
    };
  },
  events(call) {
    const item: JsonObject = call
      ? {
          type: "function_call",
          call_id: call.id,
          name: call.tool.name,
          namespace: call.tool.namespace,
          arguments: JSON.stringify(call.args),
        }
      : {
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: LAST_WORDS }],
        };
    const response = { id: `response_${call?.id ?? "last"}` };
    return [
      event("response.created", { response }),
      event("response.output_item.done", { item }),
      event("response.completed", { response }),
    ];
  },
};
