import { EXIT, type ExitCode } from "../../errors.ts";
import { objectAt, type Json } from "../../wire/json.ts";
import type { Fate } from "./fate.ts";
import type { Safety } from "./safety.ts";

export interface CallAttempt {
  /** The request's id. Absent when there was no session to send it in. */
  id?: Json;
  fate: Fate;
  /** What went wrong. */
  detail?: string;
  /** What the user can do about a refusal. */
  next?: string;
  /** The wait before the next attempt, if there was one. */
  waitMs?: number;
}

export interface CallOutcome {
  format: 1;
  tool: string;
  /**
   * `tool-error` is a result with `isError`, and `error` a JSON-RPC error. `uncertain` means that
   * the call may have taken effect; `unanswered`, that it got no answer and changed nothing.
   */
  outcome: "result" | "tool-error" | "error" | "input-required" | "uncertain" | "unanswered";
  result?: Json;
  error?: Json;
  /** When there is no result or error: what happened and what to do, written for a model. */
  message?: string;
  /** After an uncertain outcome, read-only tools that may show what happened, best first. */
  checkWith?: string[];
  /** The task that the call became. */
  taskId?: string;
  /** What makes a second sending harmless. */
  safety: Safety["kind"];
  attempts: CallAttempt[];
}

export function exitCodeOfCall({ outcome }: CallOutcome): ExitCode {
  if (outcome === "result") return EXIT.ok;
  return outcome === "tool-error" || outcome === "error" ? EXIT.broken : EXIT.noVerdict;
}

export function uncertainMessage(
  tool: string,
  safety: Safety,
  attempts: CallAttempt[],
  checkWith: string[],
): string {
  const cause = attempts.find(({ fate }) => fate === "broken")?.detail;
  const [best, ...others] = checkWith;
  const besides = others.length > 0 ? ` If it does not show that, try ${others.join(" or ")}.` : "";
  const check =
    best === undefined
      ? "This server has no read-only tool to check with, so ask the user to check."
      : `Call the read-only tool ${best} to see whether it took effect.${besides}`;
  const unused = safety.kind === "none" && safety.unused;
  return [
    `The call to ${tool} was sent, but ${cause}.`,
    "The outcome is uncertain: it may or may not have taken effect.",
    safety.kind === "idempotency-key"
      ? `It is safe to call ${tool} again later with the same ${safety.field}; a new one could repeat the effect.`
      : `It was not sent again, because ${tool} may write and the call holds no idempotency key. Do not repeat it before you have checked.`,
    check,
    unused && `Next time set ${unused}, so that the call can be retried safely.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function unansweredMessage(tool: string, attempts: CallAttempt[]): string {
  const last = attempts.at(-1);
  const tries = attempts.length > 1 ? ` in ${attempts.length} attempts` : "";
  const harm = attempts.some(({ fate }) => fate === "broken")
    ? "The tool is read-only"
    : "The tool did not run";
  const next =
    last?.fate === "refused"
      ? (last.next ?? "Check the URL and the credentials.")
      : "It is safe to call it again later.";
  return `The call to ${tool} got no result${tries}: ${last?.detail}. ${harm}, so nothing has changed. ${next}`;
}

export function inputMessage(tool: string, inputRequests: unknown): string {
  const requests = Object.entries(objectAt(inputRequests) ?? {});
  const asked = requests.map(([key]) => key).join(", ");
  const fields = requests.flatMap(([, request]) =>
    Object.keys(objectAt(request, "params", "requestedSchema", "properties") ?? {}),
  );
  const how =
    fields.length > 0
      ? `and got no answer that fits. Give one with --answer, as a JSON object with ${fields.join(", ")}.`
      : "which this client cannot give. Use an interactive client.";
  return `${tool} did not finish: the server asks for input${asked && ` (${asked})`}, ${how}`;
}

/** The id is the server's text, so only a plain one is offered for pasting into a shell. */
export function taskFlag(taskId: string): string {
  return /^\w[\w.:-]*$/.test(taskId) ? `--task ${taskId}` : "--task and its id";
}

/** For a task that gave no result. `mayRun` says that it may still give one. */
export function taskMessage(tool: string, taskId: string, why: string, mayRun: boolean): string {
  const next = mayRun
    ? `It may still be running, so do not call ${tool} again: follow it with ${taskFlag(taskId)}.`
    : `Before you call ${tool} again, check what it has done, unless it is read-only.`;
  return `The call to ${tool} became the task ${taskId}, but ${why}. ${next}`;
}
