/**
 * What the user hands us to reach a server is secret unless it is plainly not. Names give few
 * secrets away: think of `X-Team`, `CONNECTION`, or a key in a URL's path.
 */
import { existsSync } from "node:fs";
import { unescape } from "node:querystring";
import type { Header } from "../../wire/headers.ts";
import { isObject, parseJson } from "../../wire/json.ts";
import {
  swapInAddress,
  swapInCommand,
  swapInConnectionString,
  swapInHeader,
  type Swap,
} from "./places.ts";
import { isProtocolHeader, isSecretName, isWordLike, looksRandom } from "./words.ts";

/** A `Target` is one. So is a client's or a browser's command. */
export interface Access {
  url?: string;
  headers?: readonly Header[] | Record<string, string>;
  command?: readonly string[];
  env?: Record<string, string | undefined>;
  /** Values that were filled into a config file or a fixture, by name. */
  variables?: readonly Header[] | Record<string, string>;
  /** It is read again as the run goes on, since a login renews its tokens. */
  login?: { readonly secrets: readonly string[] };
  /** Secret whatever they look like. */
  secrets?: readonly string[];
}

export interface Secret {
  value: string;
  /** Neither its name nor its looks mark it as a secret: it is only not plainly a setting. */
  doubtful?: boolean;
}

const PLAIN =
  /^([a-z]{1,12}|[A-Z]{1,8}|[\d.:-]{1,10}|[\d.]+:\d+|localhost:\d+|[a-z]{2}_[A-Z]{2}\.[\w-]+|(application|text)\/[\w.+,; =/-]+)$/;

export function secretsOf(access: Access): Secret[] {
  const { url = "", headers = [], command, env = {}, variables = [], secrets = [] } = access;
  // A command inherits our variables, and may well print them. A request uses only the proxy's.
  const inherited = pairsOf(process.env).filter(([name]) => command ?? /_proxy$/i.test(name));
  return [
    ...pairsOf(headers).flatMap(inHeader),
    ...inUrl(url),
    ...inCommand(command ?? []),
    ...[...pairsOf(env), ...pairsOf(variables)].flatMap(inValue),
    ...secrets.map((value) => ({ value })),
    ...inherited.flatMap(inInherited),
  ].filter(({ value }) => value !== "");
}

function pairsOf(named: readonly Header[] | Record<string, string | undefined>): Header[] {
  if (Array.isArray(named)) return named as Header[];
  return Object.entries(named).filter((pair): pair is Header => typeof pair[1] === "string");
}

/** What one of the `swapIn…` functions finds. */
function foundBy<Place>(swapIn: (place: Place, swap: Swap) => unknown, place: Place): Secret[] {
  const found: Secret[] = [];
  swapIn(place, (secret, encoded) => {
    found.push({ value: encoded ? unescape(secret) : secret });
    return secret;
  });
  return found;
}

function inHeader(header: Header): Secret[] {
  if (isProtocolHeader(header[0])) return [];
  const found = foundBy(swapInHeader, header);
  return found.length > 0 ? found : inValue(header);
}

function inValue([name, value]: Header): Secret[] {
  const parts = [...inUrl(value), ...inJson(value), ...foundBy(swapInConnectionString, value)];
  const token = /^[A-Za-z]{3,16} +(\S+)$/.exec(value)?.[1];
  if (isSecretName(name)) return [{ value: token ?? value }, ...parts];
  if (PLAIN.test(value) || isPath(value) || /^https?:\/\//.test(value)) return parts;
  return [unnamed(token && !PLAIN.test(token) ? token : value), ...parts];
}

const unnamed = (value: string): Secret => ({ value, doubtful: isWordLike(value) });

/** The user did not choose these for this server, so only a name or a URL's login marks one. */
function inInherited([name, value]: Header): Secret[] {
  if (isSecretName(name)) return /^(true|false|\d{0,5})$/i.test(value) ? [] : [{ value }];
  return value.includes("://") ? foundBy(swapInAddress, value) : [];
}

function inCommand(command: readonly string[]): Secret[] {
  const inWords = command.flatMap((word, index) => {
    const isHeader = /^(-H|--headers?)$/.test(command[index - 1] ?? "");
    const isVariable = /^[A-Z][A-Z\d_]*=\S*$/.test(word);
    const [, name = "", value = ""] = /^([\w-]+)(?:=|: ?)(.+)$/s.exec(word) ?? [];
    // A word may be a whole line for a shell.
    const pieces = word.split(/[\s"']+/);
    return [
      ...(isHeader ? inHeader([name, value]) : isVariable ? inValue([name, value]) : []),
      ...foundBy(swapInCommand, pieces),
      ...inJson(word),
      ...pieces.slice(index === 0 ? 1 : 0).flatMap(inArgument),
    ];
  });
  return [...foundBy(swapInCommand, command), ...inWords];
}

function inArgument(word: string): Secret[] {
  const value = word.replace(/^-*[\w-]+=(?=[^=])/, "");
  if (value.includes("://")) return inUrl(value);
  const isName = /^[-@./~]|\.[a-z]{1,4}$/.test(value) || isWordLike(value) || isPath(value);
  return !isName && looksRandom(value) ? [{ value }] : [];
}

export function inUrl(text: string): Secret[] {
  if (!text.includes("://")) return [];
  if (!URL.canParse(text)) return /\s/.test(text) ? [] : foundBy(swapInAddress, text);
  const { pathname, search } = new URL(text);
  const query = search
    .slice(1)
    .split("&")
    .map((pair) => unescape(pair.slice(pair.indexOf("=") + 1)));
  const segments = pathname.split("/").map((segment) => unescape(segment));
  return [
    ...foundBy(swapInAddress, text),
    ...query.filter((value) => value !== "" && !PLAIN.test(value)).map(unnamed),
    ...segments.filter(isKeyInPath).map((value) => ({ value })),
  ];
}

/** A path is made of words, so whatever is long and is no word is taken for a key. */
const isKeyInPath = (segment: string) =>
  looksRandom(segment) || (segment.length >= 12 && !isWordLike(segment));

/** Some servers take all their settings as one JSON text. */
function inJson(text: string): Secret[] {
  const parsed = text.startsWith("{") ? parseJson(text) : undefined;
  if (!parsed?.ok || !isObject(parsed.value)) return [];
  return Object.entries(parsed.value).flatMap(([name, value]) =>
    typeof value === "string" ? inValue([name, value]) : inJson(JSON.stringify(value)),
  );
}

function isPath(value: string): boolean {
  return /[/\\]/.test(value) && value.split(/[:;](?![\\/]{2}|\\)/).some((part) => existsSync(part));
}
