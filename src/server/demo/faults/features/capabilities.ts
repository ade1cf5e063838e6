/** Faults in which what is declared and what is done differ. */
import { ERROR, META } from "../../../../spec/names.ts";
import { header } from "../../../../wire/headers.ts";
import { objectAt } from "../../../../wire/json.ts";
import { log, type Call } from "../../../kit/call.ts";
import { editCapabilities, onMethod, RpcError } from "../../wrap.ts";
import { from, LEGACY_ONLY, MODERN_ONLY, tripping } from "./fault.ts";

const lacking = (methods: string | RegExp) =>
  onMethod(methods, ({ session }) => {
    throw new RpcError(ERROR.methodNotFound, "Method not found.", {
      status: session ? undefined : 404,
    });
  });

/** Sends a notification while it answers each `prompts/get`. */
const onTheSide = (send: (call: Call) => void) =>
  onMethod("prompts/get", (call, proceed) => {
    send(call);
    return proceed();
  });

export const capabilityFaults = [
  tripping(
    "capabilities/tools-implemented",
    "Declares tools, and has no tools/list.",
    lacking("tools/list"),
  ),
  tripping(
    "capabilities/prompts-implemented",
    "Lists prompts, and has no prompts/get.",
    lacking("prompts/get"),
  ),
  tripping(
    "capabilities/resources-implemented",
    "Lists resources, and has no resources/read.",
    lacking("resources/read"),
  ),
  tripping(
    "capabilities/templates-implemented",
    "Declares resources, and has no resources/templates/list.",
    lacking("resources/templates/list"),
  ),
  tripping(
    "capabilities/subscribe-implemented",
    "Takes subscriptions, and has no resources/unsubscribe.",
    {
      ...LEGACY_ONLY,
      ...lacking("resources/unsubscribe"),
    },
  ),
  tripping("capabilities/logging-implemented", "Declares logging, and has no logging/setLevel.", {
    ...LEGACY_ONLY,
    ...lacking("logging/setLevel"),
  }),
  tripping(
    "capabilities/completions-implemented",
    "Declares completions, and has no completion/complete.",
    {
      ...from("2025-03-26"),
      ...lacking("completion/complete"),
    },
  ),
  tripping(
    "capabilities/features-declared",
    "Has prompts, and does not declare them.",
    editCapabilities((capabilities) => delete capabilities.prompts),
  ),
  tripping(
    "capabilities/notifications-declared",
    "Announces changes to its prompts without declaring listChanged.",
    {
      ...LEGACY_ONLY,
      setup: ({ capabilities }) => void (capabilities.prompts = {}),
      ...onTheSide((call) => call.notify("notifications/prompts/list_changed")),
    },
  ),
  tripping("resources/updates-subscribed", "Announces a resource's update to each new session.", {
    ...LEGACY_ONLY,
    ...onMethod("resources/list", (call, proceed) => {
      call.notify("notifications/resources/updated", { uri: "orders://holds" });
      return proceed();
    }),
  }),
  tripping("logging/declared", "Sends log messages without declaring logging.", {
    ...LEGACY_ONLY,
    setup: ({ capabilities }) => void delete capabilities.logging,
    ...onTheSide((call) => call.notify("notifications/message", { level: "error", data: "Slow." })),
  }),
  tripping("logging/request-scoped", "Logs on requests that set no level.", {
    ...MODERN_ONLY,
    ...onTheSide((call) => call.notify("notifications/message", { level: "error", data: "Slow." })),
  }),
  tripping("logging/level-respected", "Sends debug messages whatever level was set.", {
    ...from("2025-03-26"),
    ...onMethod("tools/call", async (call, proceed) => {
      const result = await proceed();
      const asked = call.session?.logLevel ?? objectAt(call.params, "_meta")?.[META.logLevel];
      if (asked) call.notify("notifications/message", { level: "debug", data: "Calling." });
      return result;
    }),
  }),
  tripping("logging/no-credentials", "Logs the Authorization header of each call.", {
    ...from("2025-03-26"),
    transports: ["http"],
    needs: { target: { headers: [["Authorization", "Bearer an-example-token"]] } },
    ...onMethod("tools/call", async (call, proceed) => {
      const result = await proceed();
      log(call, "info", {
        authorization: header(call.context.http?.headers ?? [], "authorization"),
      });
      return result;
    }),
  }),
];
