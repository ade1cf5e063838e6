/** Faults in what the server asks of the client. */
import { ERROR } from "../../../../spec/names.ts";
import { at, objectAt, type JsonObject } from "../../../../wire/json.ts";
import { textResult } from "../../../kit/definition.ts";
import { ask, type InputMethod } from "../../../kit/input.ts";
import { objectSchema } from "../../orders/tools.ts";
import { onMethod, RpcError } from "../../wrap.ts";
import { from, MODERN_ONLY, tripping, withTool } from "./fault.ts";

/** A tool that asks. With `needs`, it first insists on that sub-capability. */
const asking = (method: InputMethod, params: JsonObject, needs?: [string, string]) =>
  withTool({}, async (_args, call) => {
    if (needs && !at(call.client.capabilities, ...needs)) {
      const data = { requiredCapabilities: { [needs[0]]: { [needs[1]]: {} } } };
      throw new RpcError(ERROR.missingCapability, `This needs ${needs.join(".")}.`, {
        data,
        status: 400,
      });
    }
    await ask(call, "question", method, params);
    return textResult("Thank you.");
  });

const question = { role: "user", content: { type: "text", text: "Which order is late?" } };
const lookUp = {
  name: "look_up",
  inputSchema: objectSchema(),
  outputSchema: { type: "object", required: ["id"] },
};
const use = {
  role: "assistant",
  content: { type: "tool_use", id: "u1", name: "look_up", input: {} },
};
const emptyResult = { type: "tool_result", toolUseId: "u1", content: [], structuredContent: {} };

const sampling = (params: JsonObject, needs?: [string, string]) => ({
  ...from("2025-11-25"),
  ...asking("sampling/createMessage", { messages: [question], maxTokens: 100, ...params }, needs),
});

const form = (properties: JsonObject) => ({
  ...from("2025-06-18"),
  ...asking("elicitation/create", {
    message: "Tell us more.",
    requestedSchema: { type: "object", properties },
  }),
});

const visit = (url: string) => ({ mode: "url", message: "Pay here.", elicitationId: "e1", url });
const sendingTo = (url: string) => ({
  ...MODERN_ONLY,
  ...asking("elicitation/create", visit(url), ["elicitation", "url"]),
});

const WITH_COMPLETIONS = from("2025-11-25", "2025-11-25");

export const askFaults = [
  tripping("capabilities/client-features", "Asks for roots whether or not the client has them.", {
    ...from("2025-03-26", "2025-11-25"),
    ...withTool({}, async (_args, call) => {
      await ask({ ...call, client: { capabilities: { roots: {} } } }, "roots", "roots/list");
      return textResult("Thank you.");
    }),
  }),
  tripping(
    "sampling/tools-declared",
    "Offers tools to any client that samples.",
    sampling({ tools: [lookUp] }),
  ),
  tripping(
    "sampling/context-declared",
    "Asks any client that samples for context.",
    sampling({ includeContext: "allServers" }),
  ),
  tripping(
    "sampling/tool-results",
    "Samples with a tool use that has no result.",
    sampling({ messages: [question, use, question] }),
  ),
  tripping(
    "sampling/structured-results",
    "Samples with a tool result that breaks its outputSchema.",
    {
      ...sampling(
        { tools: [lookUp], messages: [question, use, { role: "user", content: emptyResult }] },
        ["sampling", "tools"],
      ),
      ...MODERN_ONLY,
    },
  ),
  tripping(
    "elicitation/flat-form",
    "Asks for a nested object in a form.",
    form({ address: { type: "object" } }),
  ),
  tripping(
    "elicitation/no-secrets",
    "Asks for a password in a form.",
    form({ password: { type: "string" } }),
  ),
  tripping("elicitation/refusal-handled", "Breaks down when the user turns a form down.", {
    ...MODERN_ONLY,
    ...onMethod("tools/call", ({ params }, proceed) => {
      const responses = Object.values(objectAt(params, "inputResponses") ?? {});
      if (responses.some((response) => at(response, "action") === "cancel")) {
        throw new RpcError(ERROR.internal, "There is no content to read.");
      }
      return proceed();
    }),
  }),
  tripping("elicitation/mode-declared", "Sends a URL to a client that has only forms.", {
    ...from("2025-11-25"),
    ...asking("elicitation/create", visit("https://pay.example.invalid/")),
  }),
  tripping("elicitation/url-valid", "Sends the user to a relative URL.", sendingTo("/pay")),
  tripping(
    "elicitation/url-https",
    "Sends the user to a page over plain http.",
    sendingTo("http://pay.example.invalid/"),
  ),
  tripping(
    "elicitation/url-secrets",
    "Sends the user to a URL that holds an API key.",
    sendingTo("https://pay.example.invalid/?apiKey=example"),
  ),
  tripping("elicitation/required-error", "Answers with -32042, and lists no elicitation.", {
    ...WITH_COMPLETIONS,
    ...withTool({}, () => {
      throw new RpcError(ERROR.urlElicitationRequired, "Log in first.");
    }),
  }),
  tripping(
    "elicitation/completion-id",
    "Announces the end of an elicitation that it never began.",
    {
      ...WITH_COMPLETIONS,
      ...withTool({}, (_args, call) => {
        call.notify("notifications/elicitation/complete", { elicitationId: "e1" });
        return textResult("Done.");
      }),
    },
  ),
];
