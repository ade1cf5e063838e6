import type { Fault } from "../../server/demo/switches.ts";
import { editCapabilities, onMethod, RpcError } from "../../server/demo/wrap.ts";
import { textResult } from "../../server/kit/definition.ts";
import { ask } from "../../server/kit/input.ts";
import { ERROR } from "../../spec/names.ts";
import { featureFault, from, LEGACY_ONLY, alsoSending, withTool } from "../common/faults.ts";

const lacking = (methods: string | RegExp) =>
  onMethod(methods, ({ session }) => {
    throw new RpcError(ERROR.methodNotFound, "Method not found.", {
      status: session ? undefined : 404,
    });
  });

export const faults: Fault[] = [
  featureFault(
    "capabilities/tools-implemented",
    "Declares tools, and has no tools/list.",
    lacking("tools/list"),
  ),
  featureFault(
    "capabilities/prompts-implemented",
    "Lists prompts, and has no prompts/get.",
    lacking("prompts/get"),
  ),
  featureFault(
    "capabilities/resources-implemented",
    "Lists resources, and has no resources/read.",
    lacking("resources/read"),
  ),
  featureFault(
    "capabilities/templates-implemented",
    "Declares resources, and has no resources/templates/list.",
    lacking("resources/templates/list"),
  ),
  featureFault(
    "capabilities/subscribe-implemented",
    "Takes subscriptions, and has no resources/unsubscribe.",
    {
      ...LEGACY_ONLY,
      ...lacking("resources/unsubscribe"),
    },
  ),
  featureFault(
    "capabilities/logging-implemented",
    "Declares logging, and has no logging/setLevel.",
    {
      ...LEGACY_ONLY,
      ...lacking("logging/setLevel"),
    },
  ),
  featureFault(
    "capabilities/completions-implemented",
    "Declares completions, and has no completion/complete.",
    {
      ...from("2025-03-26"),
      ...lacking("completion/complete"),
    },
  ),
  featureFault(
    "capabilities/features-declared",
    "Has prompts, and does not declare them.",
    editCapabilities((capabilities) => delete capabilities.prompts),
  ),
  featureFault(
    "capabilities/notifications-declared",
    "Announces changes to its prompts without declaring listChanged.",
    {
      ...LEGACY_ONLY,
      setup: ({ capabilities }) => void (capabilities.prompts = {}),
      ...alsoSending((call) => call.notify("notifications/prompts/list_changed")),
    },
  ),
  featureFault(
    "capabilities/client-features",
    "Asks for roots whether or not the client has them.",
    {
      ...from("2025-03-26", "2025-11-25"),
      ...withTool({}, async (_args, call) => {
        await ask({ ...call, client: { capabilities: { roots: {} } } }, "roots", "roots/list");
        return textResult("Thank you.");
      }),
    },
  ),
];
