/** The text of a config as a value, whether it is JSON, TOML or YAML. */
import { WitnessError } from "../errors.ts";
import { MIB, readText } from "../files.ts";
import { JsonFile } from "../wire/json-file.ts";
import { formatPath, type JsonPath } from "../wire/json.ts";

export type ConfigSyntax = "json" | "toml" | "yaml";

export interface ParsedConfig {
  syntax: ConfigSyntax;
  value: unknown;
  /** A mistake at a place in the file, with its line. It never repeats a value. */
  mistakeAt(place: JsonPath, cause: string, next: string): WitnessError;
}

const MAX_CONFIG_BYTES = 64 * MIB;

export async function parseConfig(path: string): Promise<ParsedConfig> {
  const text = readText(path, MAX_CONFIG_BYTES);
  if (/\.ya?ml$/i.test(path)) return parseYaml(path, text);
  const toml = /\.toml$/i.test(path) || (!/^\s*[{/]/.test(text) && /^\s*\[mcp_servers/m.test(text));
  return toml ? parseToml(path, text) : parseJsonc(path, text);
}

export async function writeConfig(value: unknown, syntax: ConfigSyntax): Promise<string> {
  if (syntax === "json") return JSON.stringify(value, null, 2);
  const { stringify } = syntax === "toml" ? await import("smol-toml") : await import("yaml");
  return stringify(value).trimEnd();
}

function parseJsonc(path: string, text: string): ParsedConfig {
  const next = "Mend it there. Comments and trailing commas are fine; a backslash must be doubled.";
  const file = new JsonFile(path, text, next);
  return {
    syntax: "json",
    value: file.value,
    mistakeAt: (...mistake) => file.mistakeAt(...mistake),
  };
}

function mistakes(path: string, lineOf: (place: JsonPath) => number): ParsedConfig["mistakeAt"] {
  return (place, cause, next) =>
    new WitnessError(`${path}:${lineOf(place)}: ${formatPath(place)} ${cause}.`, next);
}

async function parseToml(path: string, text: string): Promise<ParsedConfig> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    const value = parse(text, { integersAsBigInt: "asNeeded" });
    return { syntax: "toml", value, mistakeAt: mistakes(path, (place) => tomlLine(text, place)) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the lines around it, which may hold a secret.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new WitnessError(`${path}:${error.line}: this is not TOML (${cause}).`, "Mend it there.");
  }
}

/** The parser keeps no positions, so this looks for each key in turn, after the one before it. */
function tomlLine(text: string, place: JsonPath): number {
  const keys = text
    .split(/\r?\n/)
    .map((line) =>
      (/^\s*(?:\[([^\]]*)\]|([^=#]+)=)/.exec(line)?.slice(1).join("") ?? "").replace(/["'\s]/g, ""),
    );
  let line = 0;
  for (const step of place.filter((key) => typeof key === "string")) {
    const wanted = `.${step.replace(/["'\s]/g, "")}.`;
    const found = keys.findIndex((key, index) => index >= line && `.${key}.`.includes(wanted));
    if (found !== -1) line = found;
  }
  return line + 1;
}

async function parseYaml(path: string, text: string): Promise<ParsedConfig> {
  const { isNode, LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, logLevel: "silent" });
  const [error] = document.errors;
  if (error) {
    // The parser's own message quotes the line, which may hold a secret.
    const cause = error.code.toLowerCase().replaceAll("_", " ");
    const { line } = lineCounter.linePos(error.pos[0]);
    throw new WitnessError(`${path}:${line}: this is not YAML (${cause}).`, "Mend it there.");
  }
  const lineOf = (place: JsonPath): number => {
    const node = document.getIn(place, true);
    if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
    return place.length > 0 ? lineOf(place.slice(0, -1)) : 1;
  };
  try {
    return { syntax: "yaml", value: document.toJS(), mistakeAt: mistakes(path, lineOf) };
  } catch {
    const next = "Write out the values that start with *.";
    throw new WitnessError(`${path} has an alias that leads nowhere, or too many aliases.`, next);
  }
}
