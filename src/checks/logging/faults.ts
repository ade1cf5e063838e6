import type { Fault } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { log } from "../../server/kit/call.ts";
import { META } from "../../spec/names.ts";
import { LOG_LEVELS } from "../../spec/shapes/common.ts";
import { header } from "../../wire/headers.ts";
import { objectAt, stringAt } from "../../wire/json.ts";
import { featureFault, from, LEGACY_ONLY, MODERN_ONLY, alsoSending } from "../common/faults.ts";

export const faults: Fault[] = [
  featureFault("logging/declared", "Sends log messages without declaring logging.", {
    ...LEGACY_ONLY,
    setup: ({ capabilities }) => void delete capabilities.logging,
    ...alsoSending((call) =>
      call.notify("notifications/message", { level: "error", data: "Slow." }),
    ),
  }),
  featureFault("logging/request-scoped", "Logs on requests that set no level.", {
    ...MODERN_ONLY,
    ...alsoSending((call) =>
      call.notify("notifications/message", { level: "error", data: "Slow." }),
    ),
  }),
  featureFault("logging/level-respected", "Sends debug messages whatever level was set.", {
    ...from("2025-03-26"),
    ...onMethod("tools/call", async (call, proceed) => {
      const result = await proceed();
      const asked = call.session?.logLevel ?? objectAt(call.params, "_meta")?.[META.logLevel];
      if (asked) call.notify("notifications/message", { level: "debug", data: "Calling." });
      return result;
    }),
  }),
  featureFault("logging/no-credentials", "Logs the Authorization header of each call.", {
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
  featureFault("logging/invalid-level", "Takes an unknown log level for info.", {
    message(message, next) {
      const params = objectAt(message.value, "params");
      const isSetting = message.value.method === "logging/setLevel";
      const [holder, key] = isSetting
        ? [params, "level"]
        : [objectAt(params, "_meta"), META.logLevel];
      const level = stringAt(holder, key);
      if (holder && level !== undefined && !LOG_LEVELS.includes(level)) holder[key] = "info";
      return next(message);
    },
  }),
];
