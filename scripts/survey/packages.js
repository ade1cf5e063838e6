// What is installed for a run: its program, its version and its framework.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const here = import.meta.dirname;

const folderOf = (name, parent = here) => join(parent, "node_modules", name);
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

const environmentOf = ({ conda }) =>
  join(here, "../../.interop/survey", conda[0].replace("=", "-"));

/** Each server from conda-forge gets an environment of its own, since their needs conflict. */
export function installFromConda(run) {
  if (existsSync(join(environmentOf(run), "bin", run.file))) return;
  const args = ["create", "-y", "-q", "-p", environmentOf(run), "-c", "conda-forge", ...run.conda];
  execFileSync("micromamba", args, { stdio: ["ignore", 2, 2] });
}

export const versionOf = ({ name, conda }) =>
  conda ? conda[0].split("=")[1] : manifestIn(folderOf(name)).version;

/** The folders that go first on the server's PATH. */
export const pathOf = (run) => (run.conda ? [join(environmentOf(run), "bin")] : []);

/** The words that start the server, before its arguments. */
export function programOf(run, node) {
  const { name, own, file, native, conda } = run;
  const ours = own ? [join(here, "frameworks", own)] : [];
  if (conda) return [join(environmentOf(run), "bin", file), ...ours];
  if (own) return [node, ...ours];
  if (native) return [join(folderOf(name), file)];
  const { bin } = manifestIn(folderOf(name));
  const script = file ?? (typeof bin === "string" ? bin : Object.values(bin)[0]);
  return [node, join(folderOf(name), script)];
}

export function frameworkOf({ name, on, built, own }) {
  if (built) return built;
  if (own) return "itself";
  const folder = [folderOf(on, folderOf(name)), folderOf(on)].find(existsSync);
  return `${on.startsWith("@modelcontextprotocol/") ? "SDK" : on} ${manifestIn(folder).version}`;
}
