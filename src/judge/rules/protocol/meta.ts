/** The names of `_meta` keys and of extensions, and the values that `_meta` must hold. */
import type { MessageEvent, Side } from "../../../capture/events.ts";
import { metaClauses as clauses } from "../../../spec/clauses/protocol/meta.ts";
import { versioningClauses } from "../../../spec/clauses/protocol/versioning.ts";
import { META } from "../../../spec/names.ts";
import { at, brief, formatPath, type JsonPath, objectAt } from "../../../wire/json.ts";
import type { Breach, Rule, Tally } from "../../../engine/rule.ts";
import { metaAt, named, sentBy } from "./reading.ts";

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

function partsOf(key: string): { labels: string[]; name: string } {
  const slash = key.indexOf("/");
  return { labels: slash === -1 ? [] : key.slice(0, slash).split("."), name: key.slice(slash + 1) };
}

export function isMetaKey(key: string): boolean {
  const { labels, name } = partsOf(key);
  return labels.every((label) => LABEL.test(label)) && NAME.test(name);
}

/** Plainly a domain name the usual way round, such as `example.com`. */
function isForwardDomain(labels: string[]): boolean {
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

type KeyTest = (key: string) => Omit<Breach, "path" | "marks" | "assertion"> | false;

function judgeKeys(event: MessageEvent, paths: Iterable<JsonPath>, tally: Tally, test: KeyTest) {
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
  ...named(side, "meta/key-format", "meta-key-format"),
  title: "Keys in _meta are well-formed",
  clause: clauses.keyFormat,
  covers: [clauses.reverseDns],
  fix: 'Name the key like "com.example/my-key": a letter or digit at each end, and at most one slash.',
  watch: (tally) => ({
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
  ...named(side, "versioning/extension-keys"),
  title: "An extension's key has a reverse-DNS prefix",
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

/** A list of `key=value` members, which may be empty. */
const isPairList = (text: string) =>
  text.split(",").every((pair) => /^\s*([^\s=]+\s*=.*)?$/.test(pair));

const TRACE_FORMATS: Record<string, (text: string) => boolean> = {
  traceparent: (text) =>
    /^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(-.*)?$/.test(text),
  tracestate: isPairList,
  baggage: isPairList,
};

export const traceContext = (side: Side): Rule => ({
  ...named(side, "meta/trace-context"),
  title: "Trace context in _meta has its W3C format",
  clause: clauses.traceContext,
  fix: "Let an OpenTelemetry propagator write these values, or use keys of your own.",
  watch: (tally) => ({
    message(event) {
      if (event.from !== side) return;
      for (const [key, fits] of Object.entries(TRACE_FORMATS)) {
        const value = metaAt(event, key);
        if (value === undefined) continue;
        tally.saw(
          event,
          !(typeof value === "string" && fits(value)) && {
            message: `The value of ${key} in _meta is ${brief(value)}, which is not in its W3C format.`,
            marks: [JSON.stringify(value)],
            assertion: `all(.messages[]; (.result // .params)._meta.${key} != ${JSON.stringify(value)})`,
          },
        );
      }
    },
  }),
});

export const serverInfo: Rule = {
  id: "meta/server-info",
  title: "Each result names the server",
  party: "server",
  clause: clauses.serverInfo,
  fix: `Put your name and version under "${META.serverInfo}" in each result's _meta.`,
  explainedBy: ["jsonrpc/result-type", "jsonrpc/envelope"],
  watch: (tally) => ({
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
