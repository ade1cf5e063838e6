/** Google's Gemini API. */
import { arrayAt, at, stringAt } from "../../wire/json.ts";
import { LAST_WORDS, textIn, type ModelApi } from "./api.ts";

export const geminiApi: ModelApi = {
  path: /:streamGenerateContent$/,
  read(body) {
    const declared = arrayAt(body, "tools").flatMap((tool) =>
      arrayAt(tool, "functionDeclarations"),
    );
    const answers = arrayAt(body, "contents")
      .flatMap((content) => arrayAt(content, "parts"))
      .flatMap((part) => at(part, "functionResponse") ?? []);
    return {
      tools: declared.map((tool) => ({
        name: stringAt(tool, "name") ?? "",
        description: stringAt(tool, "description"),
        schema: at(tool, "parametersJsonSchema") ?? at(tool, "parameters"),
      })),
      results: new Map(
        answers.map((answer) => [stringAt(answer, "id") ?? "", textIn(at(answer, "response"))]),
      ),
      text: textIn([at(body, "systemInstruction") ?? null, at(body, "contents") ?? null]),
    };
  },
  events(call) {
    const part = call
      ? { functionCall: { id: call.id, name: call.tool.name, args: call.args } }
      : { text: LAST_WORDS };
    const candidates = [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }];
    return [`data: ${JSON.stringify({ candidates })}\n\n`];
  },
};
