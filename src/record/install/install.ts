/** Puts `record` into a client's config file, and takes it out. The rest of the file keeps its bytes. */
import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readConfigFile, type ConfigEntry } from "../../config/config-file.ts";
import { WitnessError } from "../../errors.ts";
import { decodeText, encodingOf, readBytes, readText, writeAtomically } from "../../files.ts";
import { bindLoopback } from "../../server/listen.ts";
import { setAside } from "../keep.ts";
import { configText, type ConfigText } from "./config-text.ts";
import {
  commandIn,
  isRecorded,
  ORIGIN,
  originOf,
  urlIn,
  withoutRecorder,
  withRecorder,
  withUrl,
  type Saved,
} from "./entry-edits.ts";
import { readOrigins, writeOrigins, type Origins } from "./origins.ts";

export interface InstallOptions {
  /** The entry's name. It can be left out if the config has only one. */
  server?: string;
  out: string;
  /** For an entry with a URL. A free one, unless given. */
  port?: number;
  /** The words that run mcp-witness, and further flags for `record`. */
  program: string[];
  flags: string[];
}

export interface Installed {
  server: string;
  backup: string;
  /** For an entry with a URL: the arguments of the `record` command that has to be running. */
  toRun?: string[];
}

async function open(path: string) {
  const { entries, syntax } = await readConfigFile(path);
  const real = realpathSync(path);
  const bytes = readBytes(real);
  const backupPath = `${real}.before-record`;
  const [encoding, mode] = [encodingOf(bytes), statSync(real).mode & 0o777];
  const mark = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes).startsWith("\uFEFF")
    ? "\uFEFF"
    : "";
  return {
    entries,
    real,
    backupPath,
    config: await configText(decodeText(bytes), syntax),
    backup: existsSync(backupPath) ? await configText(readText(backupPath), syntax) : undefined,
    origins: readOrigins(real),
    /** In the config's own encoding, and as private as it is. */
    write: (to: string, text: string) => {
      const encoded = Buffer.from(mark + text, encoding === "utf-8" ? "utf8" : "utf16le");
      writeAtomically(to, encoding === "utf-16be" ? encoded.swap16() : encoded, mode);
    },
  };
}

function entryNamed(entries: ConfigEntry[], name: string | undefined, path: string): ConfigEntry {
  const entry =
    entries.find((each) => each.name === name) ??
    (name === undefined && entries.length === 1 ? entries[0] : undefined);
  if (entry) return entry;
  throw new WitnessError(
    name === undefined ? `${path} lists several servers.` : `${path} has no server "${name}".`,
    `Pick one with --server: ${entries.map((each) => each.name).join(", ")}.`,
  );
}

/** Reads the edited text again, so that a file is never left saying something else. */
async function checked(
  text: string | undefined,
  before: ConfigText,
  entry: ConfigEntry,
  isRight: (after: ConfigText) => boolean,
): Promise<ConfigText> {
  const after =
    text === undefined ? undefined : await configText(text, before.syntax).catch(() => undefined);
  if (after && isRight(after)) return after;
  throw entry.mistake(
    [],
    "is written in a way that we cannot edit safely",
    "Nothing was changed. Edit the entry by hand, as docs/record.md shows.",
  );
}

async function restored(
  config: ConfigText,
  saved: Saved,
  entries: ConfigEntry[],
): Promise<ConfigText> {
  let current = config;
  for (const entry of entries) {
    const isRight = (after: ConfigText) => !isRecorded(after, saved.origins, entry);
    current = await checked(withoutRecorder(current, saved, entry), current, entry, isRight);
  }
  return current;
}

function usedBy(entries: ConfigEntry[], config: ConfigText, origins: Origins): Origins {
  const used = entries.map((entry) => originOf(urlIn(config, entry)));
  return new Map([...origins].filter(([local]) => used.includes(local)));
}

export async function installRecorder(path: string, options: InstallOptions): Promise<Installed> {
  const { entries, real, backupPath, config, backup, origins, write } = await open(path);
  const entry = entryNamed(entries, options.server, path);
  if (entry.unsupported) throw entry.mistake([], entry.unsupported, "Pick another with --server.");
  const recorded = entries.filter((each) => isRecorded(config, origins, each));
  if (recorded.includes(entry))
    throw entry.mistake(
      [],
      "goes through the recorder already",
      "Take it out first, with --uninstall.",
    );

  const record = ["record", ...options.flags, "--out", resolve(options.out)];
  const url = urlIn(config, entry);
  let changed: ConfigText;
  let toRun: string[] | undefined;
  const inUse = new Map(usedBy(recorded, config, origins));
  if (url === undefined) {
    const recorder = [...options.program, ...record, "--"];
    const words = commandIn(config, entry);
    if (words.length === 0)
      throw entry.mistake([], "has neither a command nor a url", "Pick another with --server.");
    const isRight = (after: ConfigText) =>
      isDeepStrictEqual(commandIn(after, entry), [...recorder, ...words]);
    changed = await checked(withRecorder(config, entry, recorder), config, entry, isRight);
  } else {
    const origin = originOf(url);
    if (!origin || /[${}@]/.test(origin) || !URL.canParse(origin)) {
      throw entry.mistake(
        [],
        "has a URL whose host is not written out, or that holds a password",
        "Run `mcp-witness record` with the URL, and put the one that it prints into the config.",
      );
    }
    const port = options.port || (await freePort());
    const local = url.replace(ORIGIN, `http://127.0.0.1:${port}`);
    if (entries.some((each) => originOf(urlIn(config, each)) === originOf(local))) {
      throw new WitnessError(`${path} uses the port ${port} already.`, "Pick another with --port.");
    }
    inUse.set(originOf(local), origin);
    changed = await checked(
      withUrl(config, entry, local),
      config,
      entry,
      (after) => urlIn(after, entry) === local,
    );
    // The recorder passes on whatever path and query the client asks for, and a query may hold a key.
    toRun = [...record, "--port", `${port}`, url.replace(/[?#$].*/, "")];
  }
  const original = await restored(config, { backup, origins }, recorded);
  if (recorded.length === 0 && backup && backup.text !== original.text) setAside(backupPath);
  write(backupPath, original.text);
  writeOrigins(real, inUse);
  write(real, changed.text);
  return { server: entry.name, backup: backupPath, toRun };
}

/** Returns the names of the entries that were put back. The backup goes once the file equals it. */
export async function uninstallRecorder(
  path: string,
  server?: string,
): Promise<{ servers: string[]; backup?: string }> {
  const { entries, real, backupPath, config, backup, origins, write } = await open(path);
  const recorded = entries.filter((each) => isRecorded(config, origins, each));
  const named = server === undefined ? undefined : entryNamed(entries, server, path);
  const chosen = recorded.filter((entry) => entry === (named ?? entry));
  if (chosen.length === 0) return { servers: [] };
  const { text } = await restored(config, { backup, origins }, chosen);
  write(real, text);
  const left = recorded.filter((entry) => !chosen.includes(entry));
  writeOrigins(real, usedBy(left, config, origins));
  const servers = chosen.map(({ name }) => name);
  if (!backup || chosen.length < recorded.length) return { servers, backup: backup && backupPath };
  if (text !== backup.text) return { servers, backup: setAside(backupPath) };
  rmSync(backupPath);
  return { servers };
}

async function freePort(): Promise<number> {
  const server = createServer();
  const { port } = new URL(await bindLoopback(server, 0));
  await new Promise((resolve) => server.close(resolve));
  return Number(port);
}
