/** Follows the task that a call has become. Whatever breaks, it only ever polls again. */
import { ERROR } from "../../spec/names.ts";
import { hasEnded } from "../../spec/tasks.ts";
import { retryAfterMs } from "../../wire/headers.ts";
import { at, objectAt, stringAt, type Json, type JsonObject } from "../../wire/json.ts";
import type { Answer } from "../answer.ts";
import { timedOut } from "../failure.ts";
import { gist } from "../gist.ts";
import { sleep, type LinkOptions } from "../link.ts";
import type { Unreached } from "../reach.ts";
import type { Session } from "../session.ts";
import { fateOf, troubleOf, troubleReaching } from "./fate.ts";
import { awaitWhileAlive, CALL_TIMEOUT_MS, type Job } from "./send.ts";

export type TaskEnding =
  | { kind: "result"; result: Json }
  | { kind: "error"; error: Json }
  /** It asks for something that we cannot give. */
  | { kind: "input"; result: JsonObject }
  /** `why` follows "but". */
  | { kind: "lost"; why: string; mayRun: boolean };

/** What the follower borrows from its caller. */
export interface Reconnecting extends LinkOptions {
  session(): Promise<Session | Unreached>;
  /** Whether the session is gone. If so, the next one is new. */
  review(session: Session, answer: Answer): Promise<boolean>;
  /** Undefined when it is time to give up. */
  waitAfter(failures: number, askedMs?: number): number | undefined;
}

const POLL_MS = { usual: 1000, least: 50, most: 300_000 };

/** The task in the answer to a call. */
export function taskIn(answer: Answer | undefined): JsonObject | undefined {
  const { result, request } = answer ?? {};
  if (result?.resultType === "task") return result;
  return at(request, "params", "task") ? objectAt(result, "task") : undefined;
}

/** How a call ends that has not become a task. */
export function endingOf(answer: Answer | undefined): TaskEnding | undefined {
  const { response, result } = answer ?? {};
  if (result?.resultType === "input_required") return { kind: "input", result };
  if (response?.kind === "result") return { kind: "result", result: response.result };
  return response && { kind: "error", error: response.error };
}

class Lost extends Error {
  constructor(
    why: string,
    readonly mayRun = false,
  ) {
    super(why);
  }
}

export class TaskFollower {
  readonly #answered = new Set<string>();
  readonly #began = performance.now();
  #session: Session | undefined;
  #reported = "";

  constructor(
    private readonly taskId: string,
    private readonly job: Job,
    private readonly caller: Reconnecting,
  ) {}

  async follow(first: JsonObject | undefined): Promise<TaskEnding> {
    try {
      if (first) this.#report(first);
      if (first?.status === "working") await this.#pause(first);
      for (;;) {
        const task = (await this.#accepted("tasks/get")).result ?? {};
        this.#report(task);
        const ending = await (this.#session?.era === "legacy"
          ? this.#legacyStep(task)
          : this.#step(task));
        if (ending) return ending;
        if (this.#isOverdue(task)) throw new Lost("it has outlived its time limit", true);
        await this.#pause(task);
      }
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
      return { kind: "lost", why: error.message, mayRun: error.mayRun };
    }
  }

  async #step(task: JsonObject): Promise<TaskEnding | undefined> {
    const { status, result, error } = task;
    if (status === "cancelled") throw new Lost("it was cancelled");
    if (hasEnded(status)) {
      if (status === "failed" && error) return { kind: "error", error };
      if (result && (status === "completed" || at(result, "isError") === true))
        return { kind: "result", result };
      throw new Lost(`it is ${status} and holds no ${status === "failed" ? "error" : "result"}`);
    }
    if (status === "working") return undefined;
    if (status !== "input_required") throw new Lost("its status is none that we know", true);
    // A poll may go on showing what we have answered.
    const open = Object.entries(objectAt(task, "inputRequests") ?? {}).filter(
      ([key]) => !this.#answered.has(key),
    );
    if (open.length === 0) return undefined;
    const inputResponses = await this.job.forms.fillAll(Object.fromEntries(open));
    if (!inputResponses) return { kind: "input", result: task };
    await this.#accepted("tasks/update", { inputResponses });
    for (const [key] of open) this.#answered.add(key);
    return undefined;
  }

  /** In 2025-11-25 `tasks/result` brings both the questions of a task and its outcome. */
  async #legacyStep({ status }: JsonObject): Promise<TaskEnding | undefined> {
    if (status === "cancelled") throw new Lost("it was cancelled");
    return status === "working" ? undefined : endingOf(await this.#answer("tasks/result"));
  }

  #report(task: JsonObject): void {
    const state = {
      taskId: this.taskId,
      status: stringAt(task, "status") ?? "unknown",
      statusMessage: stringAt(task, "statusMessage"),
    };
    if (JSON.stringify(state) !== this.#reported) this.job.onTask?.(state);
    this.#reported = JSON.stringify(state);
  }

  #pause({ pollIntervalMs, pollInterval }: JsonObject): Promise<void> {
    const asked = pollIntervalMs ?? pollInterval;
    const ms = typeof asked === "number" ? asked : POLL_MS.usual;
    return sleep(Math.min(POLL_MS.most, Math.max(POLL_MS.least, ms)), this.caller.signal);
  }

  async #accepted(method: string, params?: JsonObject): Promise<Answer> {
    const answer = await this.#answer(method, params);
    if (answer.ok) return answer;
    throw new Lost(`${method} got ${gist(answer)}`, answer.code !== ERROR.invalidParams);
  }

  /** None of these requests can repeat the work, so each is sent until it has an answer. */
  async #answer(method: string, params: JsonObject = {}): Promise<Answer> {
    const { caller, job } = this;
    for (let failures = 1; !caller.signal?.aborted; failures++) {
      const sent = await this.#send(method, params);
      if ("answer" in sent) return sent.answer;
      if (caller.signal?.aborted) break;
      const waitMs = sent.final ? undefined : caller.waitAfter(failures, sent.askedMs);
      if (waitMs === undefined) throw new Lost(`we lost touch with it: ${sent.trouble}`, true);
      job.onNotice?.(`No news of the task: ${sent.trouble}. Asking again in ${waitMs} ms.`);
      await sleep(waitMs, caller.signal);
    }
    throw new Lost("we were interrupted", true);
  }

  async #send(
    method: string,
    params: JsonObject,
  ): Promise<{ answer: Answer } | { trouble: string; askedMs?: number; final?: boolean }> {
    const { timeoutMs = CALL_TIMEOUT_MS } = this.caller;
    const session = await this.caller.session();
    if ("error" in session)
      return { trouble: troubleReaching(session), askedMs: session.retryAfterMs };
    this.#session = session;
    const _meta = session.era === "modern" ? this.job.forms.metaFor(session) : undefined;
    const whole = { taskId: this.taskId, ...params, _meta };
    // `request` renews a login that has run out, but would not wait for a person.
    const waits = method === "tasks/result";
    const answer = waits
      ? session.start(method, whole)
      : await session.request(method, whole, { timeoutMs });
    if (waits) await awaitWhileAlive(answer, this.job.forms, timeoutMs);
    if (!answer.settled) {
      answer.failure ??= timedOut(timeoutMs);
      answer.close();
    }
    const fate = fateOf(answer, session);
    if (fate === "answered") return { answer };
    const gone = await this.caller.review(session, answer);
    return {
      trouble: troubleOf(answer),
      askedMs: retryAfterMs(answer.headers, Date.now()),
      final: fate === "refused" && !gone,
    };
  }

  /** Our clock and the server's may differ, so this counts from when we learnt of the task. */
  #isOverdue({ ttlMs, ttl }: JsonObject): boolean {
    const limit = ttlMs ?? ttl;
    return typeof limit === "number" && limit > 0 && performance.now() - this.#began > limit;
  }
}
