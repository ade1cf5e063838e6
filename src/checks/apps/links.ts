/** How a tool names its app, and what a host declares to be given one. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { META } from "../../spec/names.ts";
import { arrayAt, at, isObject, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import { resultFor } from "../common/features.ts";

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

/**
 * The tools that were listed with an app in each session. Other products use `ui://` too, with
 * other types and other links, so only a resource that a tool links to is held to this extension.
 */
export class LinkedApps {
  readonly #bySession = new WeakMap<SessionState, Map<string, MessageEvent>>();

  hear(event: MessageEvent): void {
    for (const [, tool] of appToolsIn(event)) {
      const uri = appOf(tool);
      if (uri === undefined) continue;
      const links = this.#bySession.get(event.session) ?? new Map<string, MessageEvent>();
      this.#bySession.set(event.session, links.set(uri, event));
    }
  }

  /** For the answer to a read of an app: its URI, and the listing that linked to it. */
  readBy({ answers, session }: MessageEvent): { uri: string; listing: MessageEvent } | undefined {
    const uri = answers?.method === "resources/read" ? stringAt(answers.params, "uri") : undefined;
    const listing = uri === undefined ? undefined : this.#bySession.get(session)?.get(uri);
    return uri === undefined || !listing ? undefined : { uri, listing };
  }
}
