import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { brief, formatPath } from "../../wire/json.ts";
import { metaAt } from "../common/events.ts";
import { metaClauses as clauses } from "./clauses.ts";

export const serverInfo: Rule = {
  id: "meta/server-info",
  title: "Each result names the server",
  headline: "A result does not name the server",
  party: "server",
  clause: clauses.serverInfo,
  fix: `Put your name and version under "${META.serverInfo}" in each result's _meta.`,
  explainedBy: ["jsonrpc/result-type", "jsonrpc/envelope"],
  watch: (tally) => ({
    only: sentFrom("server", "result"),
    message(event) {
      const { from, message, answers } = event;
      if (from !== "server" || message.kind !== "result" || !answers) return;
      const path = formatPath(["result", "_meta", META.serverInfo]);
      tally.saw(
        event,
        metaAt(event, META.serverInfo) === undefined && {
          message: `The result of ${brief(answers.method)} does not name the server in _meta.`,
          path,
          assertion: `.response${path} != null`,
        },
      );
    },
  }),
};
