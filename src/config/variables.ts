/** The variables in a config's values, in each program's spelling. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { readDotenv } from "../dotenv.ts";
import { WitnessError } from "../errors.ts";
import { readText } from "../files.ts";
import { arrayAt, stringAt } from "../wire/json.ts";
import type { ConfigFile } from "./config-file.ts";
import { workspaceOf } from "./host.ts";

/** One server cannot be checked as things stand. The others still are. */
export class Unusable extends Error {
  constructor(
    message: string,
    readonly next: string,
  ) {
    super(message);
  }
}

/** A file that one entry names is that entry's problem alone. */
export function orUnusable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof WitnessError ? new Unusable(error.message, error.next) : error;
  }
}

const VARIABLE = /\$\{((?:[^{}]|\$\{[^{}]*\})+)\}|\$([A-Za-z_]\w*)/g;
const OPENCODE_VARIABLE = /\{(env|file):([^{}]+)\}/g;
const CONTINUE_VARIABLE = /\$\{\{\s*(secrets|inputs)\.([\w.-]+)\s*\}\}/g;

export function atHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

const inputVariable = (id: string) => `MCP_WITNESS_INPUT_${id.toUpperCase().replace(/\W/g, "_")}`;

/** Expands the values of one server. */
export class Variables {
  /** What was filled in from outside the file, each with the variable's name. */
  readonly taken: [name: string, value: string][] = [];
  readonly workspace: string;
  /** The variables that the entry itself gives its command, once they have been read. */
  own: Record<string, string> = {};

  constructor(
    private readonly config: ConfigFile,
    private readonly inputs: Record<string, string>,
  ) {
    this.workspace = workspaceOf(config.path);
  }

  /** `bare` also takes `$NAME`, as Gemini CLI does. In an argument that may be a shell's own. */
  expand(text: string, bare = false): string {
    const { host } = this.config;
    if (host === "opencode") {
      return text.replace(OPENCODE_VARIABLE, (_, kind: string, name: string) =>
        kind === "env" ? this.required(name) : this.#file(name),
      );
    }
    if (text.search(CONTINUE_VARIABLE) !== -1) {
      return text.replace(CONTINUE_VARIABLE, (_, kind: string, name: string) =>
        kind === "secrets" ? this.#continueSecret(name) : this.#input(name),
      );
    }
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
    const { host } = this.config;
    if (Object.hasOwn(this.own, name)) {
      // Goose fills its headers from the entry's variables.
      if (host === "goose") return this.own[name];
      // The command reads it from its own environment, as mcp-remote does for a header.
      return host === "claude-desktop" || host === "codex" ? undefined : this.environment(name);
    }
    // Codex itself expands nothing, so there an unknown name is meant for the command.
    return host === "codex" ? this.environment(name) : this.required(name);
  }

  #file(path: string): string {
    const file = resolve(dirname(this.config.path), atHome(path));
    const value = orUnusable(() => readText(file)).trim();
    this.taken.push([basename(path), value]);
    return value;
  }

  #continueSecret(name: string): string {
    const { workspace } = this;
    const value = [workspace, join(workspace, ".continue"), join(homedir(), ".continue")]
      .map((folder) => join(folder, ".env"))
      .filter((file) => existsSync(file))
      .map((file) => orUnusable(() => readDotenv(file)).get(name))
      .find((found) => found !== undefined);
    if (value === undefined) return this.required(name);
    this.taken.push([name, value]);
    return value;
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
