import type { WitnessError } from "../errors.ts";
import type { JsonObject, JsonPath } from "../wire/json.ts";
import type { ConfigHost } from "./host.ts";
import type { EntryLayout } from "./layout.ts";
import type { ConfigSyntax } from "./syntax.ts";

export interface ConfigEntry {
  name: string;
  /** Where it stands in the file. */
  place: JsonPath;
  fields: JsonObject;
  layout: EntryLayout;
  /** The user switched it off, so it is started only when it is asked for by name. */
  off?: boolean;
  /** Starting it would download it, so that too needs its name. */
  download?: boolean;
  /** Why only its own host can start it. It reads on from the entry's name. */
  unsupported?: string;
  /** A mistake in one of its fields, with the line. It never repeats a value. */
  mistake(field: JsonPath, cause: string, next: string): WitnessError;
}

export interface ConfigFile {
  path: string;
  syntax: ConfigSyntax;
  /** The program that reads it, if its name or its shape tells. */
  host?: ConfigHost;
  entries: ConfigEntry[];
  /** The `inputs` of VS Code. */
  inputs: unknown;
}
