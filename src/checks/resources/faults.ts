import type { Fault } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import { stringAt } from "../../wire/json.ts";
import { featureFault, replacingErrors, LEGACY_ONLY } from "../common/faults.ts";

const isUri = ({ params }: Call) =>
  URL.canParse(stringAt(params, "uri") ?? "") && !stringAt(params, "uri")?.includes(" ");

export const faults: Fault[] = [
  featureFault(
    "resources/updates-subscribed",
    "Announces a resource's update to each new session.",
    {
      ...LEGACY_ONLY,
      ...onMethod("resources/list", (call, proceed) => {
        call.notify("notifications/resources/updated", { uri: "orders://holds" });
        return proceed();
      }),
    },
  ),
  featureFault("resources/uri-syntax", "Lists a bare path as a resource's URI.", {
    setup: ({ resources }) =>
      void resources.push({
        listing: { uri: "/reports/latest", name: "latest" },
        read: () => ({ text: "Nothing to report." }),
      }),
  }),
  featureFault("resources/template-syntax", "Lists a template with an unclosed brace.", {
    setup: ({ templates }) =>
      void templates.push({
        listing: { uriTemplate: "orders://region/{name", name: "region" },
        read: () => undefined,
      }),
  }),
  featureFault(
    "resources/not-found",
    "Returns empty contents for a resource that does not exist.",
    replacingErrors("resources/read", { contents: [] }, isUri),
  ),
  featureFault(
    "resources/invalid-uri",
    "Returns empty contents for what is no URI.",
    replacingErrors("resources/read", { contents: [] }, (call) => !isUri(call)),
  ),
];
