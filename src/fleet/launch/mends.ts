/** The ways in which a terminal's start differs from a host's, each as a change to the entry. */
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";
import { findOnPath } from "../../client/path.ts";
import type { LaunchSetup } from "./start.ts";

export type LaunchMend =
  /** The command line with `${NAME}` and `~` filled in, and split into words. */
  | { kind: "expanded"; command: string[] }
  | { kind: "program"; from: string; to: string }
  | { kind: "absolute"; from: string; to: string }
  | { kind: "path"; folder: string }
  | { kind: "cwd"; folder: string }
  | { kind: "variable"; name: string; value: string };

/** The smaller changes come first, since the reducer prefers what comes early. */
export function mendsBetween(
  host: LaunchSetup,
  terminal: Required<LaunchSetup>,
  entryVariables: readonly string[],
): LaunchMend[] {
  const { command, env, cwd } = terminal;
  const [program = ""] = command;
  const mends: LaunchMend[] = [];
  if (command.join("\0") !== host.command.join("\0")) mends.push({ kind: "expanded", command });
  const found = /[/\\]/.test(program) ? undefined : findOnPath(program, env.PATH);
  if (found && found !== findOnPath(program, host.env.PATH)) {
    mends.push({ kind: "program", from: program, to: found });
  }
  if (cwd !== host.cwd) {
    const texts = [...command, ...entryVariables.map((name) => env[name] ?? "")];
    const paths = texts.flatMap((text) => absoluteIn(text, cwd));
    mends.push(...paths, { kind: "cwd", folder: cwd });
  }
  const hostFolders = foldersOf(host.env.PATH);
  for (const folder of new Set(foldersOf(env.PATH))) {
    if (!hostFolders.includes(folder)) mends.push({ kind: "path", folder });
  }
  for (const [name, value] of Object.entries(env)) {
    if (name !== "PATH" && host.env[name] !== value) mends.push({ kind: "variable", name, value });
  }
  return mends;
}

const foldersOf = (path = "") => path.split(delimiter).filter(Boolean);

/** A word that names a file from the terminal's folder, alone or as in `--config=file`. */
function absoluteIn(from: string, folder: string): LaunchMend[] {
  const [, flag = "", path = ""] = /^(-[\w-]+=)?(.*)$/s.exec(from) ?? [];
  const isRelative = path !== "" && !isAbsolute(path) && existsSync(resolve(folder, path));
  return isRelative ? [{ kind: "absolute", from, to: flag + resolve(folder, path) }] : [];
}

/** Those that the failure itself points to. Trying them first spares most of the starts. */
export function likelyAmong(mends: readonly LaunchMend[], stderr = ""): LaunchMend[] {
  const words = new Set(stderr.match(/\w{2,}/g));
  return mends.filter((mend) =>
    mend.kind === "variable" ? words.has(mend.name) : mend.kind !== "path" && mend.kind !== "cwd",
  );
}

export function withMends(host: LaunchSetup, mends: readonly LaunchMend[]): LaunchSetup {
  let { command, cwd } = host;
  const env = { ...host.env };
  const folders = mends.flatMap((mend) => (mend.kind === "path" ? mend.folder : []));
  if (folders.length > 0) env.PATH = [...folders, ...foldersOf(env.PATH)].join(delimiter);
  for (const mend of mends) {
    if (mend.kind === "expanded") command = mend.command;
    if (mend.kind === "program") command = command.with(0, mend.to);
    if (mend.kind === "cwd") cwd = mend.folder;
    if (mend.kind === "variable") env[mend.name] = mend.value;
    if (mend.kind === "absolute") {
      command = command.map((word) => (word === mend.from ? mend.to : word));
      for (const name in env) if (env[name] === mend.from) env[name] = mend.to;
    }
  }
  return { command, env, cwd };
}
