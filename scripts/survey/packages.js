// What is installed for a run: its program, its version and its framework.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const here = import.meta.dirname;

const folderOf = (name, parent = here) => join(parent, "node_modules", name);
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

export const versionOf = ({ name }) => manifestIn(folderOf(name)).version;

export function programOf({ name, own, file }) {
  if (own) return join(here, "frameworks", own);
  const { bin } = manifestIn(folderOf(name));
  return join(folderOf(name), file ?? (typeof bin === "string" ? bin : Object.values(bin)[0]));
}

export function frameworkOf({ name, on, built, own }) {
  if (own) return "itself";
  if (built) return built;
  const folder = [folderOf(on, folderOf(name)), folderOf(on)].find(existsSync);
  return `${on.startsWith("@modelcontextprotocol/") ? "SDK" : on} ${manifestIn(folder).version}`;
}
