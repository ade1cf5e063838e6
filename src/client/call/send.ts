/** One attempt at a call, on the wire. */
import { has } from "../../spec/revisions.ts";
import type { Header } from "../../wire/headers.ts";
import { at, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import { mirrorsOf, type Mirror } from "../../wire/mirrored.ts";
import type { Answer } from "../answer.ts";
import type { Edit } from "../draft.ts";
import { ABORTED, timedOut } from "../failure.ts";
import type { LinkOptions } from "../link.ts";
import type { Session } from "../session.ts";
import type { Forms } from "./forms.ts";

export interface SentCall {
  /** Over HTTP, as they went out, credentials included. */
  headers: Header[];
  body: string;
  /** The headers that repeat a field of the body. */
  mirrors: Mirror[];
}

export interface TaskState {
  taskId: string;
  status: string;
  statusMessage?: string;
}

export interface CallOptions {
  /** The argument that holds an idempotency key, if its name is not a usual one. */
  idempotencyKey?: string;
  /** The arguments as JSON text, sent in place of their usual spelling: it keeps huge integers. */
  argsText?: string;
  /** Follows this task of an earlier call of the tool, and does not call. */
  taskId?: string;
  /** Hears of the task that the call has become, and of each change in its status. */
  onTask?: (task: TaskState) => void;
  onProgress?: (progress: { progress?: number; total?: number; message?: string }) => void;
  onSent?: (sent: SentCall) => void;
  /** Hears why there is a wait, and what else the user should know. */
  onNotice?: (text: string) => void;
}

export interface Job extends CallOptions {
  name: string;
  args: JsonObject;
  inputSchema: unknown;
  /** What the server gave us to bring back in the next round. */
  requestState?: string;
  inputResponses?: JsonObject;
  /** In 2025-11-25 the client is the one to ask for a task. */
  needsTask: boolean;
  forms: Forms;
}

/** Tools may be slow, so the wait is longer than for other answers. Progress starts it again. */
export const CALL_TIMEOUT_MS = 60_000;

export async function sendCall(
  session: Session,
  job: Job,
  id: number,
  options: LinkOptions,
): Promise<Answer> {
  const { name, args, inputSchema, requestState, inputResponses, forms } = job;
  const { timeoutMs = CALL_TIMEOUT_MS, signal } = options;
  let reports = 0;
  const onMessage = (message: Message) => {
    if (message.kind !== "notification" || message.params?.progressToken !== id) return;
    reports++;
    job.onProgress?.(progressIn(message.params));
  };
  const runsTasks =
    has(session.revision, "tasks") &&
    at(session.capabilities, "tasks", "requests", "tools", "call");
  const task = job.needsTask && runsTasks ? {} : undefined;
  const _meta = { progressToken: id, ...forms.metaFor(session) };
  const params = { name, arguments: args, requestState, inputResponses, task, _meta };
  const edit = spelt(id, job.argsText);
  const answer = session.start("tools/call", params, {
    unpaced: true,
    inputSchema,
    edit,
    onMessage,
    forget: true,
  });
  job.onSent?.(sentIn(session, answer, inputSchema));
  await awaitWhileAlive(answer, forms, timeoutMs, () => reports);
  if (answer.settled) return answer;
  answer.failure = signal?.aborted ? ABORTED : (answer.call?.stalled ?? timedOut(timeoutMs));
  answer.close();
  // Over modern HTTP, hanging up is the cancellation.
  if (session.era === "legacy" || session.transport === "stdio") {
    await session.notify("notifications/cancelled", { requestId: id }, { timeoutMs: 1000 });
  }
  return answer;
}

/** Progress starts the wait again, and so does a form, since a person may take long over it. */
export async function awaitWhileAlive(
  answer: Answer,
  forms: Forms,
  timeoutMs: number,
  reports = () => 0,
): Promise<void> {
  const signs = () => reports() + forms.filled;
  for (let heard = -1; !answer.settled && (heard < signs() || forms.open > 0);) {
    heard = signs();
    await answer.until(() => answer.settled || signs() > heard, timeoutMs);
  }
}

function spelt(id: number, argsText: string | undefined): Edit {
  return (draft) => {
    const message = (draft.message = { ...draft.message, id });
    if (argsText === undefined) return;
    const params = { ...objectAt(message, "params"), arguments: 0 };
    // Line breaks in JSON text are only ever white space, and stdio has no room for them.
    draft.text = JSON.stringify({ ...message, params }).replace(
      '"arguments":0',
      () => `"arguments":${argsText.replace(/[\r\n]+\s*/g, "").trim()}`,
    );
  };
}

function progressIn(params: JsonObject) {
  const amount = (name: string) => {
    const value = at(params, name);
    return typeof value === "number" ? value : undefined;
  };
  return {
    progress: amount("progress"),
    total: amount("total"),
    message: stringAt(params, "message"),
  };
}

function sentIn(
  session: Session,
  { exchange, request = {} }: Answer,
  inputSchema: unknown,
): SentCall {
  if (exchange.transport === "stdio")
    return { headers: [], body: exchange.writes.join("").trimEnd(), mirrors: [] };
  const { headers, body = "" } = exchange.request;
  return {
    headers,
    body,
    mirrors: has(session.revision, "mirroredHeaders") ? mirrorsOf(request, inputSchema) : [],
  };
}
