/** A host's own declaration of the extension. */
import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { at, brief, formatPath } from "../../wire/json.ts";
import { appClauses } from "./clauses.ts";
import { APP_TYPE, APPS } from "./links.ts";

export const mimeTypesDeclared: Rule = {
  id: "client/apps-mime-types",
  title: "A host that shows apps lists their types",
  headline: "A host declares apps without a list of the types that it shows",
  party: "client",
  clause: appClauses.mimeTypesDeclared,
  fix: `Declare the extension as { "mimeTypes": ["${APP_TYPE}"] }.`,
  watch: (tally) => ({
    only: sentFrom("client", "request"),
    message(event) {
      const { from, message } = event;
      if (from !== "client" || message.kind !== "request") return;
      const owner =
        message.method === "initialize" ? ["capabilities"] : ["_meta", META.clientCapabilities];
      const path = ["params", ...owner, "extensions", APPS];
      const settings = at(message.value, ...path);
      if (settings === undefined) return;
      const types = at(settings, "mimeTypes");
      const listed = Array.isArray(types) && types.every((type) => typeof type === "string");
      tally.saw(
        event,
        !listed && {
          message: `The client declares the extension as ${brief(settings)}, with no list of mimeTypes. Servers take it to show no apps.`,
          path: formatPath(path),
          marks: [JSON.stringify(APPS)],
        },
      );
    },
  }),
};
