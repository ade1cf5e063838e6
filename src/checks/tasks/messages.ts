/** What the rules about tasks share, in 2025-11-25 and under the extension. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Rule, Tally } from "../../engine/rule.ts";
import { declaresExtension } from "../../spec/extensions.ts";
import { ERROR, META } from "../../spec/names.ts";
import { MODERN, revisionsWith } from "../../spec/revisions.ts";
import { hasEnded, TASKS } from "../../spec/tasks.ts";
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

/** Makes a rule of 2025-11-25 judge the extension too. Its clauses must include one of the extension's. */
export const withExtension = (rule: Rule): Rule => ({
  ...rule,
  revisions: [...revisionsWith("tasks"), ...MODERN],
});

export const declaresTaskExtension = ({ params }: Request) =>
  declaresExtension(objectAt(params, "_meta", META.clientCapabilities), TASKS);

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

/** The new task in an answer. */
export function createdIn({ message, answers, session }: MessageEvent): JsonObject | undefined {
  if (message.kind !== "result" || !isObject(message.result)) return undefined;
  const { result } = message;
  if (session.era === "legacy") return answers?.params?.task ? objectAt(result, "task") : undefined;
  return result.resultType === "task" && answers?.method === "tools/call" ? result : undefined;
}

const NONE: JsonObject[] = [];

/** Every task that a message describes. */
export function tasksIn(event: MessageEvent): JsonObject[] {
  const { message, answers, session } = event;
  const legacy = session.era === "legacy";
  if (message.kind === "notification") {
    const announcement = legacy ? "notifications/tasks/status" : "notifications/tasks";
    return message.method === announcement && message.params ? [message.params] : NONE;
  }
  if (message.kind !== "result" || !answers) return NONE;
  if (legacy && answers.method === "tasks/list")
    return arrayAt(message.result, "tasks").filter(isObject);
  const task =
    answers.method === "tasks/get" || (legacy && answers.method === "tasks/cancel")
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
  constructor(private readonly capture: Tally["capture"]) {
    super();
  }

  note(event: MessageEvent): void {
    // Without times, a notification may have come much later than where the file puts it.
    if (event.message.kind === "notification" && this.capture.blind.includes("timing")) return;
    for (const { taskId, status } of tasksIn(event)) {
      if (createdIn(event)) this.forget(event, taskId);
      if (hasEnded(status) && !this.get(event, taskId)) this.set(event, taskId, { status, event });
    }
  }
}

/** An internal error, or one of the server's own such as throttling, says nothing about the task. */
export const isPassingError = (code: number | undefined): boolean =>
  code === ERROR.internal || (code !== undefined && code <= -32000 && code >= -32099);

/** Whether a response answers a request that was sent after an event. Others may have crossed it. */
export function askedAfter({ askedIn }: MessageEvent, earlier: MessageEvent): boolean {
  return askedIn !== undefined && askedIn.at >= earlier.at && askedIn !== earlier.askedIn;
}
