import type { Fault } from "../../server/demo/switches.ts";
import { editResult, onMethod } from "../../server/demo/wrap.ts";
import { toolError } from "../../server/kit/definition.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { arrayAt, isObject, objectAt, type JsonObject } from "../../wire/json.ts";
import { fault } from "../common/faults.ts";
import { apps, BOARD, showsApps } from "./demo.ts";

const appFault = (name: string, summary: string, layer: Layer) =>
  fault(name, summary, { modules: [apps] }, layer);

const withMeta = (_meta: JsonObject) =>
  editResult("tools/list", (result) => {
    result.tools = arrayAt(result, "tools").map((tool) =>
      isObject(tool) && tool.name === BOARD.tool ? { ...tool, _meta } : tool,
    );
  });

const withContents = (changes: JsonObject) =>
  editResult("resources/read", (result) => {
    const contents = objectAt(result, "contents", 0);
    if (contents?.uri === BOARD.uri) Object.assign(contents, changes);
  });

const answering = (toApps: boolean, result: JsonObject) =>
  onMethod("tools/call", (call, proceed) =>
    call.params.name === BOARD.tool && showsApps(call) === toApps ? result : proceed(),
  );

export const faults: Fault[] = [
  appFault(
    "apps/tool-link",
    "Links a tool to a web address in place of a ui:// resource.",
    withMeta({ ui: { resourceUri: "https://shop.invalid/board.html" } }),
  ),
  appFault(
    "apps/visibility",
    "Gives a tool's visibility as a word, not as a list.",
    withMeta({ ui: { resourceUri: BOARD.uri, visibility: "model" } }),
  ),
  appFault(
    "apps/resource-exists",
    "Links a tool to an app that it does not have.",
    withMeta({ ui: { resourceUri: "ui://orders/gone" } }),
  ),
  appFault(
    "apps/resource-type",
    "Serves its app as text/html.",
    withContents({ mimeType: "text/html" }),
  ),
  appFault(
    "apps/resource-content",
    "Serves the path of its app's file in place of the page.",
    withContents({ text: "dist/board.html" }),
  ),
  appFault(
    "apps/policy",
    "Puts two origins into one entry of its app's policy.",
    withContents({
      _meta: { ui: { csp: { connectDomains: ["https://a.invalid https://b.invalid"] } } },
    }),
  ),
  appFault(
    "apps/content-kept",
    "Gives a host that shows apps only structured content.",
    answering(true, { content: [], structuredContent: { open: 2 } }),
  ),
  appFault(
    "apps/text-fallback",
    "Refuses a tool to a client that shows no apps.",
    answering(false, toolError("This tool needs a host that shows apps.")),
  ),
  appFault(
    "apps/capability-checked",
    "Offers every client a tool that only an app may call.",
    withMeta({ ui: { resourceUri: BOARD.uri, visibility: ["app"] } }),
  ),
];
