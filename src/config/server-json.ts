/** The MCP registry's `server.json`: each of its remotes and packages as an entry of a config. */
import { arrayAt, at, stringAt, type JsonObject, type JsonPath } from "../wire/json.ts";
import type { ConfigEntry, ConfigFile } from "./entries.ts";
import { layoutOf } from "./layout.ts";
import type { ParsedConfig } from "./syntax.ts";

export function isServerJson(value: unknown): boolean {
  const count = arrayAt(value, "remotes").length + arrayAt(value, "packages").length;
  return stringAt(value, "name") !== undefined && count > 0 && !at(value, "mcpServers");
}

interface Runtime {
  program: string;
  flags: string[];
  /** What stands between the package's name and its version. */
  at: string;
}

const RUNTIMES = new Map<string, Runtime>([
  ["npm", { program: "npx", flags: ["-y"], at: "@" }],
  ["pypi", { program: "uvx", flags: [], at: "@" }],
  ["nuget", { program: "dnx", flags: ["--yes"], at: "@" }],
  ["oci", { program: "docker", flags: ["run", "-i", "--rm"], at: ":" }],
]);

/** Files from before September 2025 spell each field in snake case. */
function field(object: unknown, name: string): unknown {
  const snake = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return at(object, name) ?? at(object, snake);
}

export function readServerJson(parsed: ParsedConfig): Pick<ConfigFile, "entries" | "inputs"> {
  const server = stringAt(parsed.value, "name") ?? "";
  const values = new Values();
  const entry = (place: JsonPath, name: string, fields: JsonObject): ConfigEntry => ({
    name,
    place,
    fields,
    layout: layoutOf(fields),
    mistake: (_, cause, next) => parsed.mistakeAt(place, cause, next),
  });
  const remotes = arrayAt(parsed.value, "remotes").map((remote, index) =>
    entry(["remotes", index], server, {
      url: values.filled(stringAt(remote, "url") ?? "", remote),
      headers: values.table(at(remote, "headers"), (name) => `\${input:${name}}`),
    }),
  );
  const packages = arrayAt(parsed.value, "packages").map((one, index) => {
    const name = stringAt(one, "identifier") ?? stringAt(one, "name") ?? server;
    const registry = stringAt(field(one, "registryType") ?? field(one, "registryName")) ?? "";
    const runtime = RUNTIMES.get(registry);
    const listens = (stringAt(one, "transport", "type") ?? "stdio") !== "stdio";
    const unsupported = listens
      ? "is a package that serves HTTP: start it yourself, and check its URL"
      : runtime
        ? undefined
        : `is a package of a kind that we cannot run (${registry})`;
    const fields = runtime ? commandOf(one, name, runtime, values) : {};
    return { ...entry(["packages", index], name, fields), download: true, unsupported };
  });
  return { entries: numbered([...remotes, ...packages]), inputs: values.inputs };
}

function commandOf(one: unknown, name: string, runtime: Runtime, values: Values): JsonObject {
  const env = values.table(field(one, "environmentVariables"), (variable) => `\${${variable}}`);
  const version = stringAt(one, "version");
  // An image's name may hold its tag or digest already.
  const pinned = !version || /:[^/]*$/.test(name) ? name : `${name}${runtime.at}${version}`;
  const own = values.words(field(one, "packageArguments"));
  const given = values.words(field(one, "runtimeArguments"));
  const args = [
    ...runtime.flags,
    ...given.filter((word) => !runtime.flags.includes(word)),
    ...(runtime.program === "docker" ? Object.keys(env).flatMap((key) => ["-e", key]) : []),
    pinned,
    ...(runtime.program === "dnx" && own.length > 0 ? ["--"] : []),
    ...own,
  ];
  return { command: runtime.program, args, env };
}

/** Turns what the file leaves to the user into `${input:id}`, which `--input` fills. */
class Values {
  readonly inputs: { id: string; default?: string }[] = [];

  /** Replaces each `{name}` that the owner declares among its `variables`. */
  filled(text: string, owner: unknown): string {
    return text.replace(/\{([^{}]+)\}/g, (whole, id: string) => {
      const declared = at(owner, "variables", id);
      // Many files write `Bearer {token}` in a header without declaring the variable.
      if (!declared && !/^[\w-]+$/.test(id)) return whole;
      this.inputs.push({
        id,
        default: stringAt(declared, "value") ?? stringAt(declared, "default"),
      });
      return `\${input:${id}}`;
    });
  }

  table(list: unknown, ask: (name: string) => string): Record<string, string> {
    const pairs = arrayAt(list).flatMap((item) => {
      const name = stringAt(item, "name") ?? "";
      const value = this.#value(item, ask(name));
      return value === undefined ? [] : [[name, value] as const];
    });
    return Object.fromEntries(pairs);
  }

  words(list: unknown): string[] {
    return arrayAt(list).flatMap((item) => {
      const flag = at(item, "type") === "named" ? stringAt(item, "name") : undefined;
      const id = stringAt(field(item, "valueHint")) ?? flag?.replace(/^-+/, "") ?? "argument";
      const value = this.#value(item, `\${input:${id}}`);
      if (value === undefined) return [];
      return flag ? [flag, value] : [value];
    });
  }

  #value(item: unknown, asked: string): string | undefined {
    const given = stringAt(item, "value") ?? stringAt(item, "default");
    if (given !== undefined) return this.filled(given, item);
    return field(item, "isRequired") === true ? asked : undefined;
  }
}

function numbered(entries: ConfigEntry[]): ConfigEntry[] {
  const seen = new Map<string, number>();
  return entries.map((entry) => {
    const count = (seen.get(entry.name) ?? 0) + 1;
    seen.set(entry.name, count);
    return count === 1 ? entry : { ...entry, name: `${entry.name}#${count}` };
  });
}
