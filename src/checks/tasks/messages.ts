/** What the rules about tasks share. Each is made once for each side. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Rule } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { arrayAt, at, isObject, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";

export const otherSide = (side: Side): Side => (side === "client" ? "server" : "client");

export function taskIdFor(
  side: Side,
  forServer: string,
  forClient: string,
): Pick<Rule, "id" | "party" | "revisions"> {
  const id = side === "server" ? forServer : forClient;
  return { id, party: side, revisions: revisionsWith("tasks") };
}

export const hasEnded = (status: unknown): status is string =>
  status === "completed" || status === "failed" || status === "cancelled";

export const relatedTask = (holder: unknown) =>
  stringAt(holder, "_meta", META.relatedTask, "taskId");

/** Whether a side declares tasks for a request; undefined if the capture does not show. */
export function declaresTasks(
  { session }: MessageEvent,
  side: Side,
  { method }: Request,
): boolean | undefined {
  const { capabilities } = session[side];
  return capabilities && at(capabilities, "tasks", "requests", ...method.split("/")) !== undefined;
}

/** The task in the answer to a request that asked for one. */
export function createdIn({ message, answers }: MessageEvent): JsonObject | undefined {
  return answers?.params?.task && message.kind === "result"
    ? objectAt(message.result, "task")
    : undefined;
}

const NONE: JsonObject[] = [];

/** Every task that a message describes. */
export function tasksIn(event: MessageEvent): JsonObject[] {
  const { message, answers } = event;
  if (message.kind === "notification") {
    return message.method === "notifications/tasks/status" && message.params
      ? [message.params]
      : NONE;
  }
  if (message.kind !== "result" || !answers) return NONE;
  if (answers.method === "tasks/list") return arrayAt(message.result, "tasks").filter(isObject);
  const task =
    answers.method === "tasks/get" || answers.method === "tasks/cancel"
      ? message.result
      : createdIn(event);
  return isObject(task) ? [task] : NONE;
}

/** Something that is known about each of the latest tasks. */
export class ByTask<Value> {
  readonly #values = new Recent<string, Value>(2000);

  get({ session }: MessageEvent, taskId: unknown): Value | undefined {
    return typeof taskId === "string" ? this.#values.get(`${session.id} ${taskId}`) : undefined;
  }

  forget({ session }: MessageEvent, taskId: unknown): void {
    if (typeof taskId === "string") this.#values.delete(`${session.id} ${taskId}`);
  }

  set({ session }: MessageEvent, taskId: unknown, value: Value): void {
    if (typeof taskId === "string") this.#values.set(`${session.id} ${taskId}`, value);
  }
}

/** Remembers the message that first showed each task to have ended. */
export class Endings extends ByTask<{ status: string; event: MessageEvent }> {
  note(event: MessageEvent): void {
    for (const { taskId, status } of tasksIn(event)) {
      if (createdIn(event)) this.forget(event, taskId);
      if (hasEnded(status) && !this.get(event, taskId)) this.set(event, taskId, { status, event });
    }
  }
}

/** Whether a response answers a request that was sent after an event. Others may have crossed it. */
export function askedAfter({ askedIn }: MessageEvent, earlier: MessageEvent): boolean {
  return askedIn !== undefined && askedIn.at >= earlier.at && askedIn !== earlier.askedIn;
}
