/** How a tool names its app, and what a host declares to be given one. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { META } from "../../spec/names.ts";
import { arrayAt, at, isObject, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import { announced, resultFor } from "../common/features.ts";

export const APPS = "io.modelcontextprotocol/ui";
export const APP_TYPE = "text/html;profile=mcp-app";
export const FLAT_LINK = "ui/resourceUri";

export const SHOWS_APPS = { extensions: { [APPS]: { mimeTypes: [APP_TYPE] } } };

export function appOf(tool: unknown): string | undefined {
  return stringAt(tool, "_meta", "ui", "resourceUri") ?? stringAt(tool, "_meta", FLAT_LINK);
}

/** Whether only the app may call it, and never the model. */
export function isAppOnly(tool: unknown): boolean {
  const visibility = arrayAt(tool, "_meta", "ui", "visibility");
  return visibility.includes("app") && !visibility.includes("model");
}

/** Undefined when the capture does not show the capabilities of the client that asked. */
export function askedWithApps({ answers, session }: MessageEvent): boolean | undefined {
  const capabilities =
    objectAt(answers?.params, "_meta", META.clientCapabilities) ?? session.client.capabilities;
  return capabilities && at(capabilities, "extensions", APPS) !== undefined;
}

/** The tools of a page that say anything about apps, each with its place in the page. */
export function appToolsIn(event: MessageEvent): [number, JsonObject][] {
  return [...arrayAt(resultFor(event, "tools/list"), "tools").entries()].filter(
    (pair): pair is [number, JsonObject] =>
      isObject(pair[1]) &&
      (at(pair[1], "_meta", "ui") ?? at(pair[1], "_meta", FLAT_LINK)) !== undefined,
  );
}

/** The tools of a page that have no app, although the client shows apps. */
export function namesWithoutApp(event: MessageEvent): unknown[] {
  const tools = askedWithApps(event) ? arrayAt(resultFor(event, "tools/list"), "tools") : [];
  return tools.filter((tool) => appOf(tool) === undefined).map((tool) => at(tool, "name"));
}

export const TOOLS_CHANGED = "notifications/tools/list_changed";

interface Link {
  uri: string;
  listing: MessageEvent;
  /** The server has announced since that its tools have changed. */
  outdated: boolean;
}

/**
 * The tools that were listed with an app in each session. Other products use `ui://` too, with
 * other types and other links, so only a resource that a tool links to is held to this extension.
 */
export class LinkedApps {
  /** By the tool's name. */
  readonly #bySession = new WeakMap<SessionState, Map<unknown, Link>>();

  hear(event: MessageEvent): void {
    const links = this.#bySession.get(event.session) ?? new Map<unknown, Link>();
    if (announced(event) === TOOLS_CHANGED) for (const link of links.values()) link.outdated = true;
    for (const name of namesWithoutApp(event)) links.delete(name);
    for (const [, tool] of appToolsIn(event)) {
      const uri = appOf(tool);
      if (uri !== undefined) links.set(tool.name, { uri, listing: event, outdated: false });
    }
    if (links.size > 0) this.#bySession.set(event.session, links);
  }

  /** For the answer to a read of an app: the link to it. */
  readBy({ answers, session }: MessageEvent): Link | undefined {
    if (answers?.method !== "resources/read") return undefined;
    const links = [...(this.#bySession.get(session)?.values() ?? [])];
    return links.findLast(({ uri }) => uri === answers.params?.uri);
  }
}
