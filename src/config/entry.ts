/** One entry of a config, in any program's dialect, as a server to talk to. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { HttpTarget, StdioTarget, Target } from "../client/target.ts";
import { readDotenv } from "../dotenv.ts";
import { WitnessError } from "../errors.ts";
import { header, isFieldValue, isToken, type Header } from "../wire/headers.ts";
import { at, isObject, type JsonPath } from "../wire/json.ts";
import { wordsOf } from "../words.ts";
import type { ConfigEntry, ConfigFile } from "./config-file.ts";
import { projectOf, Unusable, Variables } from "./variables.ts";

export interface ConfiguredServer {
  target: Target;
  /** What was filled in from outside the file, each with the variable's name. */
  taken: [name: string, value: string][];
  startTimeoutMs?: number;
}

/** Gemini CLI may give both, and then `url` is the older transport's. */
const URL_FIELDS = ["httpUrl", "serverUrl", "url"];

export function isDisabled({ fields }: ConfigEntry): boolean {
  return fields.disabled === true || fields.enabled === false;
}

/** Throws `Unusable` for an entry that cannot be reached as things stand. */
export function serverOf(
  entry: ConfigEntry,
  config: ConfigFile,
  { inputs = {}, ca }: { inputs?: Record<string, string>; ca?: string } = {},
): ConfiguredServer {
  const { fields } = entry;
  const variables = new Variables(config, inputs);
  const reader = new EntryReader(entry, variables);
  const urlField = URL_FIELDS.find((field) => fields[field]);
  const local = !urlField || (fields.command && fields.type === "stdio");
  const target = local ? reader.stdio(projectOf(config.path)) : { ...reader.http(urlField), ca };
  const { startup_timeout_sec: seconds, startup_timeout_ms: ms } = fields;
  const startTimeoutMs = [Number(seconds) * 1000, Number(ms)].find(
    (wait) => wait >= 1 && wait < 2 ** 31,
  );
  return { target, taken: variables.taken, startTimeoutMs };
}

class EntryReader {
  constructor(
    private readonly entry: ConfigEntry,
    private readonly variables: Variables,
  ) {}

  http(field: string): HttpTarget {
    const { variables } = this;
    const url = variables.expand(this.#text(field), true).trim();
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw this.#unusable([field], "is not an http or https URL", "Write it in full.");
    }
    const headers: Header[] = [
      ...this.#table("headers"),
      ...this.#table("http_headers"),
      ...this.#table("env_http_headers").flatMap(([name, variable]): Header[] => {
        const value = variables.environment(variable);
        return value ? [[name, value]] : [];
      }),
    ];
    const token = this.#has("bearer_token_env_var")
      ? variables.required(this.#text("bearer_token_env_var"))
      : this.#has("bearer_token") && this.#text("bearer_token");
    if (token && !header(headers, "authorization"))
      headers.push(["Authorization", `Bearer ${token}`]);
    const trimmed = headers.map(([name, value]): Header => [name, value.trim()]);
    if (trimmed.every(([name, value]) => isToken(name) && isFieldValue(value))) {
      return { url, headers: trimmed };
    }
    throw this.#unusable(
      [],
      "has a header that HTTP cannot carry",
      "Write it in ASCII, on one line.",
    );
  }

  stdio(project: string | undefined): StdioTarget {
    const { entry, variables } = this;
    // Zed once kept the three fields in an object of their own.
    const within = isObject(entry.fields.command) ? ["command"] : [];
    const program = within.length > 0 ? ["command", "path"] : ["command"];
    if (!at(entry.fields, ...program)) {
      throw this.#unusable(
        [],
        "has neither a command nor a url",
        "Add one, or leave it out with --server.",
      );
    }
    const words = [this.#text(...program), ...this.#list(...within, "args")];
    const [first = "", ...args] = words.map((word) => variables.expand(word));
    // Editors let `command` be a whole line.
    const whole = args.length === 0 && /\s/.test(first) && !existsSync(first);
    const command = whole ? wordsOf(first) : [first, ...args];
    const env = Object.fromEntries([...this.#envFile(), ...this.#table(...within, "env")]);
    // Codex passes these on from its own environment, as we do; they are read here to be kept secret.
    for (const name of this.#list("env_vars")) variables.environment(name);
    const cwd = this.#has("cwd") ? this.#path("cwd") : project;
    return { command: command.with(0, atHome(command[0] ?? "")), env, cwd };
  }

  #envFile(): Header[] {
    if (!this.#has("envFile")) return [];
    try {
      return [...readDotenv(this.#path("envFile"))];
    } catch (error) {
      throw error instanceof WitnessError ? new Unusable(error.message, error.next) : error;
    }
  }

  #has(field: string): boolean {
    return Boolean(this.entry.fields[field]);
  }

  #path(field: string): string {
    return resolve(this.variables.workspace, atHome(this.variables.expand(this.#text(field))));
  }

  #text(...place: JsonPath): string {
    const value: unknown = at(this.entry.fields, ...place);
    if (["string", "number", "bigint", "boolean"].includes(typeof value)) return String(value);
    throw this.entry.mistake(place, "must be a string", "Put its text in double quotes.");
  }

  #list(...place: JsonPath): string[] {
    const value = at(this.entry.fields, ...place) ?? [];
    if (Array.isArray(value)) return value.map((_, index) => this.#text(...place, index));
    throw this.entry.mistake(place, "must be a list", 'Write it as ["one", "two"].');
  }

  /** Its values are expanded. VS Code writes null for a variable that it does not set. */
  #table(...place: JsonPath): Header[] {
    const value = at(this.entry.fields, ...place) ?? {};
    if (!isObject(value)) {
      throw this.entry.mistake(
        place,
        "must hold values by name",
        'Write it as { "NAME": "value" }.',
      );
    }
    return Object.keys(value)
      .filter((name) => value[name] !== null)
      .map((name) => [name, this.variables.expand(this.#text(...place, name), true)]);
  }

  #unusable(place: JsonPath, cause: string, next: string): Unusable {
    return new Unusable(this.entry.mistake(place, cause, next).message, next);
  }
}

function atHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}
