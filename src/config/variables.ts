/** The variables in a config's values, in each program's spelling. */
import { homedir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import { arrayAt, stringAt } from "../wire/json.ts";
import type { ConfigFile } from "./config-file.ts";

/** One server cannot be checked as things stand. The others still are. */
export class Unusable extends Error {
  constructor(
    message: string,
    readonly next: string,
  ) {
    super(message);
  }
}

const VARIABLE = /\$\{((?:[^{}]|\$\{[^{}]*\})+)\}|\$([A-Za-z_]\w*)/g;
const EDITOR_FOLDER = /^\.(vscode|cursor|gemini|codex|zed|devcontainer)$/;

/** The project that a config belongs to, if its place says so. */
export function projectOf(config: string): string | undefined {
  const folder = dirname(resolve(config));
  if (basename(config) === ".mcp.json") return folder;
  if (!EDITOR_FOLDER.test(basename(folder))) return undefined;
  // In the home folder it is the user's own, and serves whichever project is open.
  return dirname(folder) === homedir() ? process.cwd() : dirname(folder);
}

const inputVariable = (id: string) => `MCP_WITNESS_INPUT_${id.toUpperCase().replace(/\W/g, "_")}`;

/** Expands the values of one server. */
export class Variables {
  /** What was filled in from outside the file, each with the variable's name. */
  readonly taken: [name: string, value: string][] = [];
  readonly workspace: string;

  constructor(
    private readonly config: ConfigFile,
    private readonly inputs: Record<string, string>,
  ) {
    this.workspace = projectOf(config.path) ?? dirname(resolve(config.path));
  }

  /** `bare` also takes `$NAME`, as Gemini CLI does. In an argument that may be a shell's own. */
  expand(text: string, bare = false): string {
    return text.replace(VARIABLE, (whole, braced?: string, name?: string) => {
      if (braced !== undefined) return this.#value(braced) ?? whole;
      return (bare ? this.environment(name ?? "") : undefined) ?? whole;
    });
  }

  environment(name: string): string | undefined {
    const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    if (value) this.taken.push([name, value]);
    return value;
  }

  required(name: string): string {
    const value = this.environment(name);
    if (value !== undefined) return value;
    throw new Unusable(
      `The config uses the variable ${name}, which is not set.`,
      `Export ${name}, or pick other servers with --server.`,
    );
  }

  /** Undefined leaves the text as it stands. */
  #value(expression: string): string | undefined {
    const place = this.#place(expression);
    if (place !== undefined) return place;
    if (expression.startsWith("input:")) return this.#input(expression.slice("input:".length));
    const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(expression) ?? [];
    if (name === undefined) {
      if (!/^(command|config|file|workspaceFolder):/.test(expression)) return undefined;
      throw new Unusable(
        `The config uses \${${expression}}, which only its own editor can fill in.`,
        "Write the value out, or take it from the environment with ${env:NAME}.",
      );
    }
    if (fallback !== undefined) return this.environment(name) || this.expand(fallback);
    // Codex itself expands nothing, so there an unknown name is meant for the command.
    return this.config.syntax === "toml" ? this.environment(name) : this.required(name);
  }

  #place(name: string): string | undefined {
    if (name === "workspaceFolder" || name === "workspaceRoot") return this.workspace;
    if (name === "workspaceFolderBasename") return basename(this.workspace);
    if (name === "userHome") return homedir();
    return name === "pathSeparator" || name === "/" ? sep : undefined;
  }

  #input(id: string): string {
    const declared = arrayAt(this.config.inputs).find((input) => stringAt(input, "id") === id);
    const value =
      stringAt(this.inputs, id) ?? process.env[inputVariable(id)] ?? stringAt(declared, "default");
    if (value === undefined) {
      throw new Unusable(
        `The config asks for the input "${id}".`,
        `Export ${inputVariable(id)}, or give --input ${id}=VALUE.`,
      );
    }
    this.taken.push([id, value]);
    return value;
  }
}
