import { sentFrom } from "../../engine/interests.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { arrayAt, at, brief, stringAt } from "../../wire/json.ts";
import { member } from "../common/events.ts";
import { iconClauses } from "./clauses.ts";

const LISTS = ["tools", "prompts", "resources", "resourceTemplates"];

export const usableIcons: Rule = {
  id: "icons/usable-scheme",
  title: "An icon has a URI that clients are allowed to load",
  headline: "An icon has a URI that clients may not load",
  party: "server",
  clause: iconClauses.safeSchemeOffered,
  fix: "Serve the icon over https from your own origin, or embed it as a data: URI.",
  watch: (tally) => ({
    only: sentFrom("server", "result"),
    message(event) {
      const { from, message } = event;
      if (from !== "server" || message.kind !== "result" || !event.text.includes("icons")) return;
      const { result } = message;
      const owners = [at(result, "serverInfo"), at(result, "_meta", META.serverInfo)];
      const sources = owners
        .concat(LISTS.flatMap((list) => arrayAt(result, list)))
        .flatMap((owner) => arrayAt(owner, "icons"))
        .flatMap((icon) => stringAt(icon, "src") ?? []);
      if (sources.length === 0) return;
      const unusable = sources.find((source) => !/^(https|data):/i.test(source));
      tally.saw(
        event,
        unusable !== undefined && {
          message: `The icon ${brief(unusable)} is neither https nor data:, so a careful client drops it.`,
          marks: member("src", unusable),
          assertion:
            'all(.response.result | .. | objects | .icons[]?.src; test("^(https|data):"; "i"))',
        },
      );
    },
  }),
};
