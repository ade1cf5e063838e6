/** An entry with the changes that make it start in its host, in the config's own syntax. */
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { writeConfig } from "../../config/syntax.ts";
import { arrayAt, at, objectAt, type Json, type JsonPath } from "../../wire/json.ts";
import type { HostLaunch } from "./diagnosis.ts";
import { withMends, type LaunchMend } from "./mends.ts";
import type { LaunchSetup } from "./start.ts";

export function mendedEntry(
  launch: HostLaunch,
  host: LaunchSetup,
  mends: readonly LaunchMend[],
): Promise<string> {
  const { entry, habits, config } = launch;
  const { layout } = entry;
  const mended = withMends(host, mends);
  let fields: Json = entry.fields;
  const set = (place: JsonPath, value: Json) => (fields = withValue(fields, place, value));

  // A word that needs no change keeps its spelling, which may hold a variable.
  const written = [
    at(fields, ...layout.command),
    layout.args ? arrayAt(fields, ...layout.args) : [],
  ];
  const spellings = written.flat().length === mended.command.length ? written.flat() : [];
  let words = mended.command.map((word, index) =>
    word === host.command[index] ? (spellings[index] ?? word) : word,
  );
  const folder = mended.cwd === host.cwd ? undefined : mended.cwd;
  if (folder && habits.ignoresCwd) words = ["sh", "-c", 'cd "$0" && exec "$@"', folder, ...words];
  else if (folder) set(["cwd"], folder);
  if (!layout.args) set(layout.command, words);
  else {
    set(layout.command, words[0] ?? "");
    if (words.length > 1) set(layout.args, words.slice(1));
  }

  for (const [name, value] of Object.entries(mended.env)) {
    if (value === host.env[name]) continue;
    const inherited = value === process.env[name] && name !== "PATH";
    if (inherited && config.host === "codex" && at(fields, ...layout.env, name) === undefined) {
      set(["env_vars"], [...arrayAt(fields, "env_vars"), name]);
    } else set([...layout.env, name], inherited ? standIn(name, value, launch) : value);
  }
  return entryText(launch, fields);
}

/** Any variable of the user's may be a secret, unless it is a path. */
function standIn(name: string, value: string, { habits }: HostLaunch): string {
  if (habits.reference) return habits.reference(name);
  return isAbsolute(value) && existsSync(value) ? value : `<the value of ${name}>`;
}

export function entryText({ entry, config }: HostLaunch, fields: Json): Promise<string> {
  return writeConfig(withValue(undefined, entry.place, fields), config.syntax);
}

/** A copy with a value put in. A position in a list becomes a list of one. */
function withValue(owner: Json | undefined, [key, ...rest]: JsonPath, value: Json): Json {
  if (key === undefined) return value;
  const inner = withValue(at(owner, key), rest, value);
  return typeof key === "number" ? [inner] : { ...objectAt(owner), [key]: inner };
}
