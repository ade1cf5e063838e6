/** Puts the recorder into one entry of a config's text, and takes it out again. */
import { existsSync } from "node:fs";
import type { ConfigEntry } from "../../config/config-file.ts";
import { arrayAt, at, stringAt, type JsonPath } from "../../wire/json.ts";
import { wordsOf } from "../../words.ts";
import {
  addedAfter,
  edited,
  prepended,
  quoted,
  type ConfigText,
  type TextEdit,
} from "./config-text.ts";
import type { Origins } from "./origins.ts";

export const ORIGIN = /^https?:\/\/[^/?#]*/i;

function pathsOf({ place, layout }: ConfigEntry): {
  command: JsonPath;
  args?: JsonPath;
  url?: JsonPath;
} {
  return {
    command: [...place, ...layout.command],
    args: layout.args && [...place, ...layout.args],
    url: layout.url === undefined ? undefined : [...place, layout.url],
  };
}

export function urlIn(config: ConfigText | undefined, entry: ConfigEntry): string | undefined {
  const { url } = pathsOf(entry);
  return url && stringAt(config?.value, ...url);
}

export function commandIn(config: ConfigText | undefined, entry: ConfigEntry): string[] {
  const { command, args } = pathsOf(entry);
  const rest = args ? arrayAt(config?.value, ...args) : [];
  const words = [at(config?.value, ...command) ?? [], rest]
    .flat(2)
    .map((word) => (typeof word === "string" ? word : JSON.stringify(word)));
  const [first = ""] = words;
  // Editors let `command` be a whole line.
  return words.length === 1 && /\s/.test(first) && !existsSync(first) ? wordsOf(first) : words;
}

/** How many words at the front of a command are the recorder's, up to its `--`. */
export function recorderWords(words: string[]): number {
  const [verb, dashes] = [words.indexOf("record"), words.indexOf("--")];
  const isOurs = words.slice(0, verb).some((word) => word.includes("mcp-witness"));
  return verb > 0 && dashes > verb && isOurs ? dashes + 1 : 0;
}

export const originOf = (url: string | undefined) => ORIGIN.exec(url ?? "")?.[0] ?? "";

export function isRecorded(config: ConfigText, origins: Origins, entry: ConfigEntry): boolean {
  const url = urlIn(config, entry);
  return url === undefined
    ? recorderWords(commandIn(config, entry)) > 0
    : origins.has(originOf(url));
}

/** Undefined where the text is written in a way that we cannot edit, such as a YAML alias. */
function applied({ text }: ConfigText, edits: (TextEdit | undefined)[]): string | undefined {
  const known = edits.filter((edit) => edit !== undefined);
  return known.length === edits.length ? edited(text, known) : undefined;
}

function replaced(config: ConfigText, path: JsonPath, literal: string): TextEdit | undefined {
  const span = config.spanOf(path);
  return span && [span, literal];
}

function literalIn(config: ConfigText | undefined, path: JsonPath): string | undefined {
  const span = config?.spanOf(path);
  return span && config?.text.slice(span[0], span[1]);
}

export function withUrl(config: ConfigText, entry: ConfigEntry, url: string): string | undefined {
  return applied(config, [replaced(config, pathsOf(entry).url ?? [], quoted(url))]);
}

export function withRecorder(
  config: ConfigText,
  entry: ConfigEntry,
  recorder: string[],
): string | undefined {
  const { command, args } = pathsOf(entry);
  if (!args) return applied(config, [prepended(config, command, recorder)]);
  const words = commandIn(config, entry);
  const moved = words.slice(0, words.length - arrayAt(config.value, ...args).length);
  const [program = "", ...front] = [...recorder, ...moved];
  return applied(config, [
    at(config.value, ...args) === undefined
      ? addedAfter(config, command, `${args.at(-1)}`, front)
      : prepended(config, args, front),
    replaced(config, command, quoted(program)),
  ]);
}

/** What an install keeps beside the config. */
export interface Saved {
  backup: ConfigText | undefined;
  origins: Origins;
}

/** The backup gives the old spelling. Whatever the user has changed since then stays. */
export function withoutRecorder(
  config: ConfigText,
  { backup, origins }: Saved,
  entry: ConfigEntry,
): string | undefined {
  const { command, args, url } = pathsOf(entry);
  if (url) {
    const real =
      urlIn(config, entry)?.replace(ORIGIN, (local) => origins.get(local) ?? local) ?? "";
    const literal = (real === urlIn(backup, entry) && literalIn(backup, url)) || quoted(real);
    return applied(config, [replaced(config, url, literal)]);
  }
  const all = commandIn(config, entry);
  const own = recorderWords(all);
  const withoutFirst = (list: JsonPath, count: number): TextEdit | undefined => {
    const [first, next, last] = [0, count, count - 1].map((item) => config.spanOf([...list, item]));
    const end = next?.[0] ?? last?.[1];
    return first && end !== undefined ? [[first[0], end], ""] : undefined;
  };
  if (!args) return applied(config, [withoutFirst(command, own)]);

  const [words, before] = [all.slice(own), commandIn(backup, entry)];
  const inCommand = before.slice(0, before.length - arrayAt(backup?.value, ...args).length);
  const unchanged =
    inCommand.length > 0 &&
    inCommand.every((word, index) => word === words[index]) &&
    (inCommand.length === 1 || inCommand.length === words.length);
  const program = (unchanged && literalIn(backup, command)) || quoted(words[0] ?? "");
  const added =
    at(backup?.value, ...args) === undefined &&
    unchanged &&
    words.length === inCommand.length &&
    addedAfter(config, command, `${args.at(-1)}`, all.slice(1));
  const addedAt = added ? config.text.indexOf(added[1], config.spanOf(command)?.[1]) : -1;
  return applied(config, [
    added && addedAt !== -1
      ? [[addedAt, addedAt + added[1].length], ""]
      : withoutFirst(args, own - 1 + (unchanged ? inCommand.length : 1)),
    replaced(config, command, program),
  ]);
}
