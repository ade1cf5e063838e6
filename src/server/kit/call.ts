import { META } from "../../spec/names.ts";
import { eraOf, type Revision, type Transport } from "../../spec/revisions.ts";
import { LOG_LEVELS as LEVELS } from "../../spec/shapes/common.ts";
import { at, stringAt, type Json, type JsonObject } from "../../wire/json.ts";
import type { Context } from "./layer.ts";
import { isId, notification } from "./rpc.ts";
import type { Server } from "./server.ts";
import type { ClientIdentity, ServerSession } from "./session.ts";

/** One valid request, in either era. */
export interface Call {
  id: Json;
  method: string;
  params: JsonObject;
  revision: Revision;
  transport: Transport;
  client: ClientIdentity;
  /** Undefined in the modern era. */
  session?: ServerSession;
  server: Server;
  /** Aborts when the client cancels. */
  signal: AbortSignal;
  context: Context;
  /** Sends a notification that relates to this request, unless it is over. */
  notify(method: string, params?: JsonObject): void;
}

export function notifier(context: Context, signal: AbortSignal): Call["notify"] {
  return (method, params) => {
    if (!signal.aborted) context.send(notification(method, params));
  };
}

/** Reports progress, if the client asked for it. */
export function progress(call: Call, report: { progress: number } & JsonObject): void {
  const progressToken = at(call.params, "_meta", "progressToken");
  if (isId(progressToken)) call.notify("notifications/progress", { progressToken, ...report });
}

export const LOG_LEVELS: readonly unknown[] = LEVELS;

/** Sends a log message, if the client asked for those of its level. */
export function log(call: Call, level: string, data: Json): void {
  const { capabilities, info } = call.server.definition;
  const least =
    eraOf(call.revision) === "modern"
      ? stringAt(call.params, "_meta", META.logLevel)
      : call.session?.logLevel;
  if (capabilities.logging && least && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least)) {
    call.notify("notifications/message", { level, logger: info.name, data });
  }
}
