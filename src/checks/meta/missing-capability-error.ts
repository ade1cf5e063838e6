import type { MessageEvent } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { ERROR } from "../../spec/names.ts";
import { objectAt } from "../../wire/json.ts";
import type { ErrorResponse } from "../../wire/jsonrpc.ts";
import { isStream, statusOf } from "../common/events.ts";
import { metaClauses } from "./clauses.ts";

function capabilityErrorBreach(event: MessageEvent, { error }: ErrorResponse): Breach | false {
  const status = statusOf(event.exchange);
  if (!objectAt(error, "data", "requiredCapabilities")) {
    return {
      message: "Error -32021 came without an object in data.requiredCapabilities.",
      path: ".error.data.requiredCapabilities",
      assertion:
        '.response.error | .code != -32021 or (.data.requiredCapabilities | type == "object")',
    };
  }
  return (
    status !== undefined &&
    status !== 400 && {
      message: `Error -32021 came with status ${status}, not 400.`,
      // Once a stream has begun, its status can no longer be changed.
      atMost: isStream(event.exchange) ? "warn" : undefined,
      assertion: ".response.error.code != -32021 or .status == 400",
    }
  );
}

export const missingCapabilityError: Rule = {
  id: "meta/missing-capability-error",
  title: "Error -32021 says which capabilities are missing",
  headline: "Error -32021 is not used as specified",
  party: "server",
  clause: metaClauses.missingCapabilityError,
  fix: 'Answer with data such as {"requiredCapabilities": {"elicitation": {}}}, and over HTTP with status 400.',
  watch: (tally) => ({
    only: sentFrom("server", "error"),
    message(event) {
      const { from, message } = event;
      if (from !== "server" || message.kind !== "error" || message.code !== ERROR.missingCapability)
        return;
      tally.saw(event, capabilityErrorBreach(event, message));
    },
  }),
};
