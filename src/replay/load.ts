/** Finds fixtures on disk, with their filters and their environment. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileError, WitnessError } from "../errors.ts";
import { MIB, readText } from "../files.ts";
import { readJsonc } from "../jsonc.ts";
import { at, isObject } from "../wire/json.ts";
import type { HttpFile } from "./http-file.ts";
import { parseHttpFile } from "./parse.ts";

export interface Fixture {
  /** Its path from the folder that was named, without the extension. */
  name: string;
  file: HttpFile;
  filter?: { path: string; text: string };
}

const EXTENSION = /\.(http|rest)$/i;
const MAX_FIXTURE_BYTES = 64 * MIB;
const PRIVATE_ENVIRONMENTS = "http-client.private.env.json";
const ENVIRONMENTS = ["http-client.env.json", PRIVATE_ENVIRONMENTS];

export function loadFixtures(paths: readonly string[]): Fixture[] {
  const seen = new Set<string>();
  const found = paths.flatMap(filesAt).filter(({ path }) => {
    return !seen.has(resolve(path)) && seen.add(resolve(path));
  });
  if (found.length === 0) {
    throw new WitnessError(
      `There is no .http file in ${paths.join(" or ") || "the list"}.`,
      "Write some with: mcp-witness check --fixtures DIR <target>",
    );
  }
  const names = found.map(({ name }) => name);
  return found.map(({ path, name }) => {
    const unique = names.indexOf(name) === names.lastIndexOf(name) ? name : path;
    const filter = `${path.replace(EXTENSION, "")}.jq`;
    return {
      name: unique.replace(EXTENSION, "").replaceAll("\\", "/"),
      file: parseHttpFile(readText(path, MAX_FIXTURE_BYTES), path),
      filter: existsSync(filter) ? { path: filter, text: readText(filter) } : undefined,
    };
  });
}

function filesAt(path: string): { path: string; name: string }[] {
  try {
    if (!statSync(path).isDirectory()) {
      const fixture = path.replace(/\.jq$/, ".http");
      return [{ path: fixture, name: basename(fixture) }];
    }
    return walk(path).map((file) => ({ path: file, name: relative(path, file) }));
  } catch (error) {
    throw fileError("read", path, error);
  }
}

function walk(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? walk(path) : EXTENSION.test(entry.name) ? [path] : [];
    });
}

/** One environment of the JetBrains files that stand beside a fixture, or in a folder above it. */
export function loadEnvironment(
  fixture: string,
  name: string,
  onSecret: (value: string) => void,
): Map<string, string> {
  const holdsOne = (folder: string) => ENVIRONMENTS.some((file) => existsSync(join(folder, file)));
  let folder = dirname(resolve(fixture));
  while (!holdsOne(folder) && dirname(folder) !== folder) folder = dirname(folder);
  const files = ENVIRONMENTS.filter((file) => existsSync(join(folder, file))).map((file) => ({
    secret: file === PRIVATE_ENVIRONMENTS,
    content: readJsonc(join(folder, file)).value,
  }));
  if (!files.some(({ content }) => isObject(at(content, name)))) {
    throw new WitnessError(
      `There is no environment "${name}" for ${fixture}.`,
      `Define it in ${ENVIRONMENTS[0]}, in that file's folder or one above it.`,
    );
  }
  const values = new Map<string, string>();
  for (const section of ["$shared", name]) {
    for (const { secret, content } of files) {
      for (const [key, value] of Object.entries(at(content, section) ?? {})) {
        if (typeof value === "object") continue;
        values.set(key, String(value));
        if (secret) onSecret(String(value));
      }
    }
  }
  return values;
}
