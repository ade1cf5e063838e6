/** What a server offers, as data. The kit turns it into a conforming server of every revision. */
import type { Revision } from "../../spec/revisions.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Call } from "./call.ts";

export type Awaitable<T> = T | Promise<T>;

export interface Tool {
  /** Its entry in `tools/list`. */
  listing: JsonObject & { name: string };
  run(args: JsonObject, call: Call): Awaitable<JsonObject>;
}

export interface Resource {
  listing: JsonObject & { uri: string; name: string };
  /** The `text` or the `blob` of its contents. */
  read(call: Call): Awaitable<JsonObject>;
}

export interface ResourceTemplate {
  listing: JsonObject & { uriTemplate: string; name: string };
  /** Undefined when the variables name nothing. */
  read(variables: Record<string, string>, call: Call): Awaitable<JsonObject | undefined>;
  /** The values to offer, by variable. */
  suggestions?: Record<string, readonly string[]>;
}

export interface Prompt {
  listing: JsonObject & { name: string };
  /** Its messages. */
  get(args: JsonObject, call: Call): Awaitable<JsonObject[]>;
  /** The values to offer, by argument. */
  suggestions?: Record<string, readonly string[]>;
}

/** The choices that Streamable HTTP leaves to a server. */
export interface HttpSettings {
  /** With `auto`, an answer is a stream only when something precedes the response. */
  answers: "auto" | "json" | "sse";
  sessions: boolean;
  getStream: boolean;
  /** Whether legacy streams carry event ids and honour `Last-Event-ID`. */
  resumable: boolean;
  /** The time between comments on a stream; 0 for none. */
  keepAliveMs: number;
}

export interface ServerDefinition {
  info: JsonObject & { name: string; version: string };
  instructions?: string;
  revisions: readonly Revision[];
  /** Methods of a feature that is not declared here are not found. */
  capabilities: JsonObject;
  tools: Tool[];
  resources: Resource[];
  templates: ResourceTemplate[];
  prompts: Prompt[];
  pageSize: number;
  /** The cache hints of modern results. */
  cache: { ttlMs: number; cacheScope: "public" | "private" };
  /** Signs `requestState`. Instances that share it can finish each other's round trips. */
  stateKey: string;
  http: HttpSettings;
}

export function httpDefaults(): HttpSettings {
  return { answers: "auto", sessions: true, getStream: true, resumable: true, keepAliveMs: 15_000 };
}

export function textResult(text: string): JsonObject {
  return { content: [{ type: "text", text }] };
}

export function toolError(text: string): JsonObject {
  return { ...textResult(text), isError: true };
}

export function structuredResult(value: JsonObject): JsonObject {
  return { ...textResult(JSON.stringify(value)), structuredContent: value };
}
