/** What the client was trying to do, and whether the file shows it done. */
import { DISCOVER, INITIALIZE, methodOf } from "../../script/step.ts";
import { hasEnded } from "../../spec/tasks.ts";
import { brief, stringAt } from "../../wire/json.ts";
import type { SessionFile } from "../read/session-file.ts";
import { asks, paramsIn, resultIn, type Turn } from "../read/turns.ts";
import { leadingUpTo } from "./session.ts";
import { symptomOf } from "./symptom.ts";

/** Requests that only open a session or keep it going. */
const PREPARATORY = [INITIALIZE, DISCOVER, "ping", "logging/setLevel", "subscriptions/listen"];

const isWork = (turn: Turn) => asks(turn) && !PREPARATORY.includes(methodOf(turn.step) ?? "");

export const isListing = ({ step }: Turn) => methodOf(step)?.endsWith("/list") ?? false;

/** A request for the sake of which a client connects: a call, a read or a prompt. */
export const isUse = (turn: Turn) => isWork(turn) && !isListing(turn);

export const succeeded = (turn: Turn) => resultIn(turn) !== undefined && !symptomOf(turn);

/** To follow "the client was trying to". */
export function goalOf(turn: Turn): string {
  const method = methodOf(turn.step) ?? "";
  if (!isWork(turn)) return "connect";
  if (isListing(turn)) return `list the ${method.split("/").at(-2)}`;
  if (method.startsWith("tasks/")) return "follow a task";
  const tool = method === "tools/call" && stringAt(paramsIn(turn), "name");
  return tool ? `call the tool ${brief(tool)}` : `get an answer to ${method}`;
}

/** The request at which the client's work ends. */
export function lastRequestIn(turns: Turn[]): Turn | undefined {
  return turns.findLast((turn) => asks(turn) && methodOf(turn.step) !== "ping");
}

/** The answer shows a task that has yet to give its result. */
function leavesTask(turn: Turn): boolean {
  const result = resultIn(turn);
  const method = methodOf(turn.step);
  if (method === "tasks/get") return !hasEnded(result?.status);
  return (
    method === "tools/call" &&
    Boolean(result?.resultType === "task" || (paramsIn(turn)?.task && result?.task))
  );
}

/**
 * A client that dies of a list leaves the same traffic as one that wanted nothing else, so a list
 * counts only if the client then asked for more, or closed the session.
 */
export function finishedJob({ turns, frames }: SessionFile): boolean {
  const last = lastRequestIn(turns);
  if (!last || resultIn(last)?.resultType === "input_required" || leavesTask(last)) return false;
  const session = leadingUpTo(last, turns);
  const done = session.filter((turn) => isWork(turn) && succeeded(turn));
  const [first] = done;
  if (!first) return false;
  if (done.some(isUse)) return true;
  if (last.responses.length === 0 || resultIn(last)?.nextCursor) return false;
  const closed =
    frames.some(({ kind, channel }) => kind === "eof" && channel === last.channel) ||
    turns.some(
      ({ step, ending, endedAt = 0 }) =>
        endedAt >= last.at &&
        (step.verb === "DELETE" || (step.verb === "GET" && ending === "client-closed")),
    );
  return closed || last.at >= (first.answeredAt ?? Infinity);
}
