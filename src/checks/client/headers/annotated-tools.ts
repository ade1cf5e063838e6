/** Finds the x-mcp-header annotations of the tools that a client has listed. */
import type { EventOf } from "../../../capture/events.ts";
import { annotationsIn, type Annotation } from "../../../wire/annotations.ts";
import { stringAt, type JsonObject } from "../../../wire/json.ts";
import { requestIn } from "../requests.ts";

const annotations = new WeakMap<JsonObject, Annotation[]>();

/** The annotations of the tool that a request calls, as the client last saw it listed. */
export function markedIn(event: EventOf<"request">): Annotation[] {
  const request = requestIn(event);
  if (request?.method !== "tools/call") return [];
  const tool = event.session.tools.get(stringAt(request.params, "name") ?? "");
  if (!tool) return [];
  const marked = annotations.get(tool) ?? annotationsIn(tool.inputSchema);
  annotations.set(tool, marked);
  return marked;
}
