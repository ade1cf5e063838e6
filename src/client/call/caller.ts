import { redactorFor, type Redactor } from "../../capture/redact.ts";
import { EXIT, WitnessError } from "../../errors.ts";
import { retryAfterMs } from "../../wire/headers.ts";
import { at, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Answer } from "../answer.ts";
import { sleep } from "../link.ts";
import { listAll } from "../lists.ts";
import { notOffered } from "../offers.ts";
import { loginAdvice } from "../oauth/advice.ts";
import { isBusy, reach, waitAfter } from "../reach.ts";
import type { Pacing, Reached, ReachOptions, Unreached } from "../reach.ts";
import type { Session } from "../session.ts";
import type { Target } from "../target.ts";
import { fateOf, showsSessionGone, troubleOf, troubleReaching } from "./fate.ts";
import { Forms, type Elicit } from "./forms.ts";
import {
  inputMessage,
  taskFlag,
  taskMessage,
  unansweredMessage,
  uncertainMessage,
} from "./outcome.ts";
import type { CallAttempt, CallOutcome } from "./outcome.ts";
import { declares, safetyOf, toolsToCheckWith, type Safety } from "./safety.ts";
import { sendCall, type CallOptions, type Job } from "./send.ts";
import { endingOf, TaskFollower, taskIn, type TaskEnding } from "./task.ts";

export interface CallerOptions extends ReachOptions, Pacing {
  /** How often to try again, where that is safe. 4, unless given. */
  retries?: number;
  /** Fills in the forms that a server asks for. Without it, we declare no elicitation. */
  onElicit?: Elicit;
}

const LONGEST_RETRY_AFTER_MS = 120_000;
const MOST_ROUNDS = 10;

/** Calls tools, and sends a call again only when that cannot repeat a side effect. */
export class Caller {
  readonly #redactor: Redactor;
  readonly #forms: Forms;
  #reaching: Promise<Reached | Unreached> | undefined;
  /** Counts on across sessions, so that a retry has a new id, and far above a session's own ids. */
  #lastId = 1_000_000;

  constructor(
    private readonly target: Target,
    private readonly options: CallerOptions = {},
  ) {
    this.#redactor = redactorFor(target);
    this.#forms = new Forms(options.onElicit);
  }

  /** The server's tools as it lists them now. */
  async tools(onNotice?: CallOptions["onNotice"]): Promise<JsonObject[]> {
    for (let failures = 1; ; failures++) {
      const found = await this.#list();
      if (Array.isArray(found)) return found;
      const waitMs = found.passing ? this.#waitAfter(failures, found.retryAfterMs) : undefined;
      const error = this.#redactor.error(found.error);
      if (waitMs === undefined) throw error;
      onNotice?.(`${error.message} Trying again in ${waitMs} ms.`);
      await sleep(waitMs, this.options.signal);
    }
  }

  /** Throws only before the first attempt: for an unknown tool, or a server that is out of reach. */
  async call(name: string, args: JsonObject = {}, options: CallOptions = {}): Promise<CallOutcome> {
    const redactor = this.#redactor;
    const { onNotice, onProgress, onSent, onTask } = options;
    const outcome = await this.#call(name, args, {
      ...options,
      onNotice: onNotice && ((text) => onNotice(redactor.text(text))),
      onProgress: onProgress && ((progress) => onProgress(redactor.value(progress))),
      onTask: onTask && ((task) => onTask(redactor.value(task))),
      onSent: onSent && ((sent) => onSent(redactor.value(sent))),
    }).catch((error: unknown) => {
      throw redactor.error(error);
    });
    // The result is the caller's data, so only our own words about it are redacted.
    outcome.message &&= redactor.text(outcome.message);
    return { ...outcome, attempts: redactor.value(outcome.attempts) };
  }

  async #call(name: string, args: JsonObject, options: CallOptions): Promise<CallOutcome> {
    const { idempotencyKey, onNotice } = options;
    const tools = await this.tools(onNotice);
    const listed = tools.filter((tool) => tool.name === name);
    const [tool] = listed;
    if (!tool)
      throw notOffered(
        "tool",
        name,
        tools.flatMap((one) => stringAt(one, "name") ?? []),
      );
    if (idempotencyKey !== undefined && !declares(tool, idempotencyKey)) {
      onNotice?.(
        `The schema of ${name} does not declare ${idempotencyKey}, so it is not trusted as a key.`,
      );
    }
    const safety = safetyOf(listed, args, idempotencyKey);
    const attempts: CallAttempt[] = [];
    const needsTask = at(tool, "execution", "taskSupport") === "required";
    const job = {
      ...options,
      name,
      args,
      inputSchema: tool.inputSchema,
      needsTask,
      forms: this.#forms,
    };
    const answer =
      options.taskId === undefined ? await this.#persist(job, safety, attempts) : undefined;
    const task = taskIn(answer);
    const taskId = options.taskId ?? stringAt(task, "taskId");
    const end = (outcome: CallOutcome["outcome"], rest: Partial<CallOutcome>): CallOutcome => {
      return {
        format: 1,
        tool: name,
        outcome,
        ...rest,
        ...(taskId !== undefined && { taskId }),
        safety: safety.kind,
        attempts,
      };
    };
    const ending = taskId === undefined ? endingOf(answer) : await this.#follow(job, taskId, task);
    if (ending?.kind === "input") {
      const resume = taskId === undefined ? "" : ` The task waits: add ${taskFlag(taskId)}.`;
      const message = inputMessage(name, ending.result.inputRequests) + resume;
      return end("input-required", { result: ending.result, message });
    }
    if (ending?.kind === "lost") {
      const message = taskMessage(name, taskId ?? "", ending.why, ending.mayRun);
      if (safety.kind === "read-only") return end("unanswered", { message });
      return end("uncertain", { message, checkWith: toolsToCheckWith(tool, args, tools) });
    }
    const inDoubt = safety.kind !== "read-only" && attempts.some(({ fate }) => fate === "broken");
    const result = ending?.kind === "result" ? ending.result : undefined;
    if (result !== undefined && at(result, "isError") !== true) return end("result", { result });
    const said = ending && (ending.kind === "error" ? { error: ending.error } : { result });
    // An error in answer to a retry, such as "key in use", says nothing of the first attempt.
    if (inDoubt) {
      const checkWith = toolsToCheckWith(tool, args, tools);
      return end("uncertain", {
        ...said,
        message: uncertainMessage(name, safety, attempts, checkWith),
        checkWith,
      });
    }
    if (said) return end(result ? "tool-error" : "error", said);
    return end("unanswered", { message: unansweredMessage(name, attempts) });
  }

  async close(): Promise<void> {
    const reaching = this.#reaching;
    this.#reaching = undefined;
    const reached = await reaching;
    if (reached && "session" in reached) await reached.close();
  }

  async #persist(job: Job, safety: Safety, attempts: CallAttempt[]): Promise<Answer | undefined> {
    for (let failures = 0, rounds = 0; ;) {
      const { attempt, answer, askedMs } = await this.#attempt(job);
      attempts.push(attempt);
      if (attempt.fate === "answered") {
        const result = answer?.result;
        if (result?.resultType !== "input_required" || ++rounds === MOST_ROUNDS) return answer;
        const responses = await this.#forms.fillAll(objectAt(result, "inputRequests") ?? {});
        if (!responses || this.options.signal?.aborted) return answer;
        job.inputResponses = Object.keys(responses).length > 0 ? responses : undefined;
        job.requestState = stringAt(result, "requestState");
        continue;
      }
      if (attempt.fate === "refused" || (attempt.fate === "broken" && safety.kind === "none"))
        return undefined;
      const waitMs = this.#waitAfter(++failures, askedMs);
      if (askedMs !== undefined)
        attempt.detail += `, with Retry-After of ${Math.ceil(askedMs / 1000)} s`;
      if (waitMs === undefined) return undefined;
      attempt.waitMs = waitMs;
      job.onNotice?.(
        `No result: ${attempt.detail}. Trying again in ${waitMs} ms, as ${whySafe(attempt, safety)}.`,
      );
      await sleep(waitMs, this.options.signal);
    }
  }

  #follow(job: Job, taskId: string, first: JsonObject | undefined): Promise<TaskEnding> {
    const follower = new TaskFollower(taskId, job, {
      ...this.options,
      session: () => this.#session(),
      review: (session, answer) => this.#review(session, answer),
      waitAfter: (failures, askedMs) => this.#waitAfter(failures, askedMs),
    });
    return follower.follow(first);
  }

  /** Undefined when it is time to give up. */
  #waitAfter(failures: number, askedMs = 0): number | undefined {
    const { retries = 4, signal } = this.options;
    if (failures > retries || askedMs > LONGEST_RETRY_AFTER_MS || signal?.aborted) return undefined;
    return askedMs + waitAfter(failures, this.options);
  }

  async #session(): Promise<Session | Unreached> {
    const reaching = (this.#reaching ??= reach(this.target, this.options, this.#forms.asClient));
    const reached = await reaching;
    if ("session" in reached) return reached.session;
    if (this.#reaching === reaching) this.#reaching = undefined;
    return reached;
  }

  /** Lets go of a session that a failed request shows to be gone. Other calls may still use one that is not. */
  async #review(session: Session, answer: Answer): Promise<boolean> {
    const gone = session.wire.dead || showsSessionGone(answer, session);
    const reached = await this.#reaching;
    if (gone && reached && "session" in reached && reached.session === session) await this.close();
    return gone;
  }

  async #list(): Promise<JsonObject[] | Unreached> {
    const session = await this.#session();
    if ("error" in session) return session;
    const { items, pages, ended } = await listAll(session, "tools");
    const last = pages.at(-1);
    if (ended !== "failed" || !last || (last.response && !session.capabilities.tools)) return items;
    const gone = await this.#review(session, last);
    return {
      error: new WitnessError(
        `The server did not list its tools: ${troubleOf(last)}.`,
        loginAdvice(last.exchange, session.around.credentials) ??
          'No tool was called. "mcp-witness check" says more about the server.',
        EXIT.noVerdict,
      ),
      passing:
        gone ||
        isBusy(last.status) ||
        (last.failure !== undefined && last.failure.kind !== "timeout"),
      retryAfterMs: retryAfterMs(last.headers, Date.now()),
    };
  }

  async #attempt(job: Job): Promise<{ attempt: CallAttempt; answer?: Answer; askedMs?: number }> {
    const session = await this.#session();
    if ("error" in session) {
      const detail = troubleReaching(session);
      return { attempt: { fate: "unsent", detail }, askedMs: session.retryAfterMs };
    }
    const id = ++this.#lastId;
    const answer = await sendCall(session, job, id, this.options);
    const fate = fateOf(answer, session);
    if (fate === "answered") return { attempt: { id, fate }, answer };
    const gone = await this.#review(session, answer);
    // A 400 may only mean that the session is gone, and then a new one can take the call.
    const attempt = {
      id,
      fate: gone && fate === "refused" ? "deferred" : fate,
      detail: troubleOf(answer),
      next: loginAdvice(answer.exchange, session.around.credentials),
    } as const;
    return { attempt, askedMs: retryAfterMs(answer.headers, Date.now()) };
  }
}

function whySafe({ fate }: CallAttempt, safety: Safety): string {
  if (fate !== "broken") return "the tool did not run";
  return safety.kind === "idempotency-key"
    ? `the same ${safety.field} goes with it`
    : "the tool is read-only";
}
