import type { Freedom } from "../../server/demo/switches.ts";
import { editResult } from "../../server/demo/wrap.ts";
import { arrayAt, at, objectAt } from "../../wire/json.ts";
import { appClauses } from "./clauses.ts";
import { apps, BOARD } from "./demo.ts";

export const freedoms: Freedom[] = [
  {
    name: "apps/offered",
    summary: "Offers an app, and lists one more tool to a host that shows it.",
    modules: [apps],
    permittedBy: [appClauses.toolVariants],
  },
  {
    name: "apps/unlisted-blob",
    summary: "Leaves its app out of the list of resources, and serves it in Base64.",
    modules: [apps],
    permittedBy: [appClauses.unlisted],
    ...editResult(/^resources\/(list|read)$/, (result) => {
      const contents = objectAt(result, "contents", 0);
      if (contents?.uri === BOARD.uri && typeof contents.text === "string") {
        contents.blob = Buffer.from(`\ufeff<!-- Built. -->\n${contents.text}`).toString("base64");
        delete contents.text;
      }
      if (!result.resources) return;
      result.resources = arrayAt(result, "resources").filter((one) => at(one, "uri") !== BOARD.uri);
    }),
  },
  {
    name: "apps/flat-link",
    summary: "Links a tool to its app under the deprecated key alone.",
    modules: [apps],
    permittedBy: [appClauses.nestedLink],
    advisories: ["apps/tool-link"],
    ...editResult("tools/list", (result) => {
      const first = objectAt(result, "tools", 0);
      if (first?.name !== BOARD.tool) return;
      result.tools = arrayAt(result, "tools").with(0, {
        ...first,
        _meta: { "ui/resourceUri": BOARD.uri },
      });
    }),
  },
];
