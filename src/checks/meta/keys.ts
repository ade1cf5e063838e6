/** The names of `_meta` keys and of extensions, and the values that `_meta` must hold. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule, Tally } from "../../engine/rule.ts";
import { at, brief, formatPath, objectAt, type JsonPath } from "../../wire/json.ts";
import { idFor, sentBy } from "../common/events.ts";
import { metaClauses as clauses } from "./clauses.ts";

const LABEL = /^[a-z]([a-z0-9-]*[a-z0-9])?$/i;
const NAME = /^([a-z0-9]([\w.-]*[a-z0-9])?)?$/i;
const TOP_LEVEL_DOMAINS = new Set([
  "com",
  "org",
  "net",
  "io",
  "dev",
  "ai",
  "app",
  "co",
  "edu",
  "gov",
]);

export function partsOf(key: string): { labels: string[]; name: string } {
  const slash = key.indexOf("/");
  return { labels: slash === -1 ? [] : key.slice(0, slash).split("."), name: key.slice(slash + 1) };
}

export function isMetaKey(key: string): boolean {
  const { labels, name } = partsOf(key);
  return labels.every((label) => LABEL.test(label)) && NAME.test(name);
}

/** Plainly a domain name the usual way round, such as `example.com`. */
export function isForwardDomain(labels: string[]): boolean {
  const isTop = (label = "") => TOP_LEVEL_DOMAINS.has(label.toLowerCase());
  const [first = ""] = labels;
  return labels.length > 1 && isTop(labels.at(-1)) && !isTop(first) && first.length > 2;
}

/** The lists whose items have a `_meta` of the protocol's. Elsewhere it may be a tool's own data. */
const LISTS = [
  "tools",
  "prompts",
  "resources",
  "resourceTemplates",
  "content",
  "contents",
  "roots",
];

function metaPaths({ message, text }: MessageEvent): JsonPath[] {
  // Most messages have none. An escape could spell the name otherwise.
  if (!text.includes("_meta") && !text.includes("\\u")) return [];
  const body = message.kind === "result" ? "result" : "params";
  const paths: JsonPath[] = [[body, "_meta"]];
  for (const list of body === "result" ? LISTS : []) {
    const items = at(message.value, body, list);
    if (!Array.isArray(items)) continue;
    for (const [index, item] of items.entries()) {
      if (at(item, "_meta") !== undefined) paths.push([body, list, index, "_meta"]);
    }
  }
  return paths;
}

export type KeyTest = (key: string) => Omit<Breach, "path" | "marks" | "assertion"> | false;

export function judgeKeys(
  event: MessageEvent,
  paths: Iterable<JsonPath>,
  tally: Tally,
  test: KeyTest,
) {
  let seen = false;
  for (const path of paths) {
    for (const key of Object.keys(objectAt(event.message.value, ...path) ?? {})) {
      seen = true;
      const breach = test(key);
      if (!breach) continue;
      return tally.saw(event, {
        ...breach,
        path: formatPath([...path, key]),
        marks: [JSON.stringify(key)],
        assertion: `all(.messages[] | .. | objects; has(${JSON.stringify(key)}) | not)`,
      });
    }
  }
  if (seen) tally.saw(event);
}

export const keyFormat = (side: Side): Rule => ({
  ...idFor(side, "meta/key-format", "client/meta-key-format"),
  title: "Keys in _meta are well-formed",
  headline: "A key in _meta is malformed",
  clause: clauses.keyFormat,
  covers: [clauses.reverseDns],
  fix: 'Name the key like "com.example/my-key": a letter or digit at each end, and at most one slash.',
  watch: (tally) => ({
    only: sentFrom(side),
    message(event) {
      if (!sentBy(side, event)) return;
      const ranked = event.revision !== undefined && clauses.reverseDns.sources[event.revision];
      judgeKeys(event, metaPaths(event), tally, (key) => {
        if (!isMetaKey(key)) return { message: `The _meta key ${brief(key)} is malformed.` };
        if (!ranked || !isForwardDomain(partsOf(key).labels)) return false;
        return {
          message: `The prefix of the _meta key ${brief(key)} is a domain name that is not reversed.`,
          clause: clauses.reverseDns,
        };
      });
    },
  }),
});
