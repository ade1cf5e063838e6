import type { Fault } from "../../server/demo/switches.ts";
import { onMethod, RpcError } from "../../server/demo/wrap.ts";
import { textResult } from "../../server/kit/definition.ts";
import { ERROR } from "../../spec/names.ts";
import { at, objectAt, type JsonObject } from "../../wire/json.ts";
import { featureFault, from, MODERN_ONLY, withTool } from "../common/faults.ts";
import { asking } from "../common/input-faults.ts";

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

export const faults: Fault[] = [
  featureFault(
    "elicitation/flat-form",
    "Asks for a nested object in a form.",
    form({ address: { type: "object" } }),
  ),
  featureFault(
    "elicitation/no-secrets",
    "Asks for a password in a form.",
    form({ password: { type: "string" } }),
  ),
  featureFault("elicitation/refusal-handled", "Breaks down when the user turns a form down.", {
    ...MODERN_ONLY,
    ...onMethod("tools/call", ({ params }, proceed) => {
      const responses = Object.values(objectAt(params, "inputResponses") ?? {});
      if (responses.some((response) => at(response, "action") === "cancel")) {
        throw new RpcError(ERROR.internal, "There is no content to read.");
      }
      return proceed();
    }),
  }),
  featureFault("elicitation/mode-declared", "Sends a URL to a client that has only forms.", {
    ...from("2025-11-25"),
    ...asking("elicitation/create", visit("https://pay.example.invalid/")),
  }),
  featureFault("elicitation/url-valid", "Sends the user to a relative URL.", sendingTo("/pay")),
  featureFault(
    "elicitation/url-https",
    "Sends the user to a page over plain http.",
    sendingTo("http://pay.example.invalid/"),
  ),
  featureFault(
    "elicitation/url-secrets",
    "Sends the user to a URL that holds an API key.",
    sendingTo("https://pay.example.invalid/?apiKey=example"),
  ),
  featureFault("elicitation/required-error", "Answers with -32042, and lists no elicitation.", {
    ...WITH_COMPLETIONS,
    ...withTool({}, () => {
      throw new RpcError(ERROR.urlElicitationRequired, "Log in first.");
    }),
  }),
  featureFault(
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
