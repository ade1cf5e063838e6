/** One entry of a config, in any program's dialect, as a server to talk to. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { HttpTarget, StdioTarget, Target } from "../client/target.ts";
import { readDotenv } from "../dotenv.ts";
import { header, isFieldValue, isToken, type Header } from "../wire/headers.ts";
import { at, isObject, type JsonPath } from "../wire/json.ts";
import { wordsOf } from "../words.ts";
import type { ConfigEntry, ConfigFile } from "./config-file.ts";
import { projectOf } from "./host.ts";
import { atHome, orUnusable, Unusable, Variables } from "./variables.ts";

export interface ConfiguredServer {
  target: Target;
  /** What was filled in from outside the file, each with the variable's name. */
  taken: [name: string, value: string][];
  startTimeoutMs?: number;
}

/** Throws `Unusable` for an entry that cannot be reached as things stand. */
export function serverOf(
  entry: ConfigEntry,
  config: ConfigFile,
  { inputs = {}, ca }: { inputs?: Record<string, string>; ca?: string } = {},
): ConfiguredServer {
  const variables = new Variables(config, inputs);
  const reader = new EntryReader(entry, variables);
  const { url } = entry.layout;
  const target = url ? { ...reader.http(url), ca } : reader.stdio(projectOf(config.path));
  const { startup_timeout_sec: seconds, startup_timeout_ms: ms } = entry.fields;
  const startTimeoutMs = [Number(seconds) * 1000, Number(ms)].find(
    (wait) => wait >= 1 && wait < 2 ** 30,
  );
  return { target, taken: variables.taken, startTimeoutMs };
}

/** The command of an entry, for a host that fills nothing in. */
export function asWritten(entry: ConfigEntry, config: ConfigFile): StdioTarget {
  return new EntryReader(entry, new Verbatim(config, {})).verbatim();
}

class Verbatim extends Variables {
  override expand(text: string): string {
    return text;
  }
}

class EntryReader {
  constructor(
    private readonly entry: ConfigEntry,
    private readonly variables: Variables,
  ) {}

  http(field: string): HttpTarget {
    const { variables } = this;
    if (field === "uri") variables.own = this.#env();
    const url = variables.expand(this.#text(field), true).trim();
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw this.#unusable([field], "is not an http or https URL", "Write it in full.");
    }
    const headers: Header[] = [
      ...this.#table("headers"),
      ...this.#table("http_headers"),
      ...this.#table("requestOptions", "headers"),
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
    if (!at(entry.fields, ...entry.layout.command)) {
      throw this.#unusable(
        [],
        "has neither a command nor a url",
        "Add one, or leave it out with --server.",
      );
    }
    const env = (variables.own = this.#env());
    const [first = "", ...args] = this.#words().map((word) => variables.expand(word));
    // Editors let `command` be a whole line.
    const whole = args.length === 0 && /\s/.test(first) && !existsSync(first);
    const command = whole ? wordsOf(first) : [first, ...args];
    const cwd = this.#has("cwd") ? this.#path("cwd") : project;
    return { command: command.with(0, atHome(command[0] ?? "")), env, cwd };
  }

  verbatim(): StdioTarget {
    return { command: this.#words(), env: this.#env(false) };
  }

  #words(): string[] {
    const { command, args } = this.entry.layout;
    return args ? [this.#text(...command), ...this.#list(...args)] : this.#list(...command);
  }

  #env(withFile = true): Record<string, string> {
    const { entry, variables } = this;
    const file =
      withFile && this.#has("envFile") ? orUnusable(() => readDotenv(this.#path("envFile"))) : [];
    // Codex passes these on from its own environment. Goose has them in its keyring, and we do not.
    const passed = [
      ...this.#list("env_vars").map((name) => [name, variables.environment(name)]),
      ...this.#list("env_keys").map((name) => [name, variables.required(name)]),
    ].filter((pair): pair is Header => pair[1] !== undefined);
    return Object.fromEntries([...file, ...passed, ...this.#table(...entry.layout.env)]);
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
