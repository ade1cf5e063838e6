import type { Side } from "../../capture/events.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { brief } from "../../wire/json.ts";
import { idFor } from "../common/events.ts";
import { metaClauses as clauses } from "../meta/clauses.ts";
import { isForwardDomain, isMetaKey, judgeKeys, partsOf, type KeyTest } from "../meta/keys.ts";
import { versioningClauses } from "./clauses.ts";

function extensionBreach(key: string): ReturnType<KeyTest> {
  const { labels } = partsOf(key);
  if (labels.length === 0) return { message: `The extension ${brief(key)} has no prefix.` };
  if (!isMetaKey(key)) return { message: `The extension key ${brief(key)} is malformed.` };
  if (labels.length > 1 && !isForwardDomain(labels)) return false;
  return {
    message: `The prefix of the extension ${brief(key)} is not a reversed domain name.`,
    clause: clauses.reverseDns,
  };
}

const EXTENSIONS = {
  server: ["result", "capabilities", "extensions"],
  client: ["params", "_meta", META.clientCapabilities, "extensions"],
};

export const extensionKeys = (side: Side): Rule => ({
  ...idFor(side, "versioning/extension-keys", "client/extension-keys"),
  title: "An extension's key has a reverse-DNS prefix",
  headline: "An extension's key has no reverse-DNS prefix",
  clause: versioningClauses.extensionKeys,
  fix: 'Name the extension after a domain of yours, reversed, such as "com.example/search".',
  watch: (tally) => ({
    message(event) {
      const declares = side === "client" || event.answers?.method === "server/discover";
      if (event.from === side && declares)
        judgeKeys(event, [EXTENSIONS[side]], tally, extensionBreach);
    },
  }),
});
