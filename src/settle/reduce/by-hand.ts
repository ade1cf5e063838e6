/** What someone with curl and the specification would send in place of a client's step. */
import { argumentsFor } from "../../client/arguments.ts";
import { SPELLINGS as VARIED } from "../../client/spellings.ts";
import { HEADER, MEDIA, META } from "../../spec/names.ts";
import { eraOf, has, LATEST, type Revision } from "../../spec/revisions.ts";
import { TASK_METHODS, WITH_TASKS } from "../../spec/tasks.ts";
import { NAME, VERSION } from "../../version.ts";
import type { Header } from "../../wire/headers.ts";
import { arrayAt, at, objectAt, stringAt, type Json, type JsonObject } from "../../wire/json.ts";
import { mirrorsOf } from "../../wire/mirrored.ts";
import { splitCredential } from "../../script/fill.ts";
import { SLOT } from "../../script/slots.ts";
import { INITIALIZE, ONE_WRITE, type Step } from "../../script/step.ts";

/** The ways to spell header names, for a server that reads only one of them. */
export const SPELLINGS = {
  usual: (name: string) => name,
  lower: VARIED.lower,
  title: VARIED.title,
  acronym: (name: string) => name.replace(/^Mcp-/, "MCP-"),
};

export interface ByHandStyle {
  revision: Revision;
  spelling: keyof typeof SPELLINGS;
  /** The live server's tools, by name. */
  tools: ReadonlyMap<string, JsonObject>;
  /** The user's own headers. */
  own: Header[];
  /** A tool gets the client's required arguments, unless all of them or ones made from its schema. */
  arguments?: "all" | "made";
  /** Headers of the client's that the server may need, such as one that names a tenant. */
  extra?: Header[];
  /** The call is there to make the task that a later step is about. */
  makesTask?: boolean;
  /** In the modern era, `server/discover` comes first. */
  greets?: boolean;
  /** A plain request takes the place of the failing one. */
  plain?: string;
}

/** The members of `params` without which a method means nothing. */
const ESSENTIALS: Record<string, string[]> = {
  "tools/call": ["name"],
  "prompts/get": ["name", "arguments"],
  "resources/read": ["uri"],
  "resources/subscribe": ["uri"],
  "resources/unsubscribe": ["uri"],
  "completion/complete": ["ref", "argument"],
  "logging/setLevel": ["level"],
  "subscriptions/listen": ["notifications"],
  "tasks/get": ["taskId"],
  "tasks/result": ["taskId"],
  "tasks/update": ["taskId", "inputResponses"],
  "tasks/cancel": ["taskId"],
  "notifications/cancelled": ["requestId"],
  "notifications/progress": ["progressToken", "progress"],
};

const IDENTITY = { name: NAME, version: VERSION };

function picked(from: JsonObject | undefined, names: readonly Json[]): JsonObject {
  return Object.fromEntries(Object.entries(from ?? {}).filter(([name]) => names.includes(name)));
}

const revisionFor = (method: string | undefined, { revision }: ByHandStyle): Revision =>
  method === "server/discover"
    ? LATEST.modern
    : method === INITIALIZE && eraOf(revision) === "modern"
      ? LATEST.legacy
      : revision;

function argumentsOf(theirs: JsonObject | undefined, style: ByHandStyle): JsonObject | undefined {
  const tool = style.tools.get(stringAt(theirs, "name") ?? "");
  const given = objectAt(theirs, "arguments");
  // Leaving out an argument such as `dryRun` could make a tool that writes do more.
  if (!isReadOnly(tool) || style.arguments === "all") return given ?? {};
  const made = style.arguments === "made" && argumentsFor(tool?.inputSchema);
  return made || picked(given, arrayAt(tool, "inputSchema", "required"));
}

export function isReadOnly(tool: JsonObject | undefined): boolean {
  return at(tool, "annotations", "readOnlyHint") === true;
}

/** `id` is undefined for a notification. */
export function handMessage(
  method: string,
  id: number | undefined,
  theirs: JsonObject | undefined,
  style: ByHandStyle,
): JsonObject {
  const revision = revisionFor(method, style);
  const params =
    method === INITIALIZE
      ? { protocolVersion: revision, capabilities: {}, clientInfo: IDENTITY }
      : picked(theirs, Object.hasOwn(ESSENTIALS, method) ? (ESSENTIALS[method] ?? []) : []);
  const message: JsonObject = { jsonrpc: "2.0", id, method, params };
  if (method === "tools/call")
    message.params = {
      ...params,
      arguments: argumentsOf(theirs, style),
      ...(style.makesTask && picked(theirs, ["task"])),
    };
  if (id === undefined)
    return Object.keys(params).length > 0 ? message : { jsonrpc: "2.0", method };
  if (eraOf(revision) === "legacy") return message;
  const _meta = {
    [META.version]: revision,
    [META.clientInfo]: IDENTITY,
    [META.clientCapabilities]: style.makesTask || TASK_METHODS.includes(method) ? WITH_TASKS : {},
  };
  return { ...message, params: { ...objectAt(message, "params"), _meta } };
}

export function handHeaders(
  verb: string,
  message: JsonObject | undefined,
  style: ByHandStyle,
): Header[] {
  const method = stringAt(message, "method");
  const revision = revisionFor(method, style);
  const headers: Header[] = [["Host", SLOT.host]];
  if (verb === "POST") {
    headers.push(["Content-Type", MEDIA.json], ["Accept", `${MEDIA.json}, ${MEDIA.sse}`]);
  } else if (verb === "GET") headers.push(["Accept", MEDIA.sse]);
  if (has(revision, "mirroredHeaders")) {
    const tool = style.tools.get(stringAt(message, "params", "name") ?? "");
    const mirrors = mirrorsOf(message ?? {}, tool?.inputSchema);
    if (mirrors[0]?.name !== HEADER.version) headers.push([HEADER.version, revision]);
    headers.push(...mirrors.map(({ name, value }): Header => [name, value]));
  } else if (method !== INITIALIZE) {
    headers.push([HEADER.session, SLOT.session]);
    if (has(revision, "versionHeader")) headers.push([HEADER.version, SLOT.version]);
  }
  for (const [name, value] of style.own) {
    const line: Header = [name, splitCredential(value)[0] + SLOT.credential];
    const place = headers.findIndex(([usual]) => usual.toLowerCase() === name.toLowerCase());
    if (place === -1) headers.push(line);
    else headers[place] = line;
  }
  headers.push(...(style.extra ?? []), ["Connection", "keep-alive"]);
  if (verb === "POST") headers.push(["Content-Length", SLOT.length]);
  return headers.map(([name, value]) => [SPELLINGS[style.spelling](name), value]);
}

export function handStep(message: JsonObject, http: boolean, style: ByHandStyle): Step {
  const step = { verb: "POST", body: JSON.stringify(message), pauseMs: 0, early: false };
  return http
    ? { ...step, headers: handHeaders("POST", message, style) }
    : { ...step, headers: [], line: ONE_WRITE };
}

/** The GET that opens an HTTP+SSE session. */
export function handStream(style: ByHandStyle): Step {
  const headers = handHeaders("GET", undefined, { ...style, revision: "2024-11-05" });
  return { verb: "GET", headers, pauseMs: 0, early: false };
}
