/** A few uses of each feature that a server offers, made once and shared by all checks. */
import type { Answer } from "../../client/answer.ts";
import { requiredArguments } from "../../client/arguments.ts";
import { sleep } from "../../client/link.ts";
import type { Session } from "../../client/session.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { EndAttempt } from "../../engine/outcome.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { MIB } from "../../files.ts";
import { ERROR, META, USUAL_LEVEL } from "../../spec/names.ts";
import { variablesIn } from "../../spec/shapes/formats.ts";
import { at, stringAt, type JsonObject } from "../../wire/json.ts";
import { declares } from "./features.ts";

export const MAX_SAMPLES = 6;
const MAX_READ_BYTES = 4 * MIB;
const QUICK_WAIT_MS = 2000;
const NEXT_CALL_MS = 200;

export interface Sample {
  /** As the server listed it. */
  entry: JsonObject;
  params: JsonObject;
  answer: Answer;
}

/** One of each kind before a second of any. */
function varied(entries: JsonObject[], kindOf: (entry: JsonObject) => unknown): JsonObject[] {
  const firsts = new Map<unknown, JsonObject>();
  for (const entry of entries) if (!firsts.has(kindOf(entry))) firsts.set(kindOf(entry), entry);
  return [...new Set([...firsts.values(), ...entries.slice(0, MAX_SAMPLES)])].slice(0, MAX_SAMPLES);
}

function use(
  { session, options }: ExperimentContext,
  method: string,
  params: JsonObject,
): Promise<Answer> {
  return session.request(method, params, { timeoutMs: options.quick ? QUICK_WAIT_MS : undefined });
}

export function reads(context: ExperimentContext): Promise<Sample[]> {
  return context.once("reads", async () => {
    const readable = (await context.list("resources")).items.filter(
      ({ uri, size }) => typeof uri === "string" && !(Number(size) > MAX_READ_BYTES),
    );
    return Promise.all(
      varied(readable, ({ mimeType }) => mimeType).map(async (entry) => {
        const params = { uri: entry.uri };
        return { entry, params, answer: await use(context, "resources/read", params) };
      }),
    );
  });
}

export function prompts(context: ExperimentContext): Promise<Sample[]> {
  return context.once("prompts", async () => {
    const named = (await context.list("prompts")).items.filter(
      ({ name }) => typeof name === "string",
    );
    const needsArguments = (prompt: JsonObject) =>
      Object.keys(requiredArguments(prompt)).length > 0;
    return Promise.all(
      varied(named, needsArguments).map(async (entry) => {
        const params = { name: entry.name, arguments: requiredArguments(entry) };
        return { entry, params, answer: await use(context, "prompts/get", params) };
      }),
    );
  });
}

/** The `params` of a completion for each prompt argument and template variable, a few of each. */
export async function completable(context: ExperimentContext): Promise<JsonObject[]> {
  const [listed, templates] = await Promise.all([
    context.list("prompts"),
    context.list("resourceTemplates"),
  ]);
  const asking = (ref: JsonObject, name: string | undefined) =>
    name ? [{ ref, argument: { name, value: "" } }] : [];
  const ofPrompts = listed.items.flatMap((prompt) =>
    asking({ type: "ref/prompt", name: prompt.name }, stringAt(prompt, "arguments", 0, "name")),
  );
  const ofTemplates = templates.items.flatMap((template) => {
    const uri = stringAt(template, "uriTemplate") ?? "";
    return asking({ type: "ref/resource", uri }, variablesIn(uri)[0]);
  });
  return [ofPrompts, ofTemplates].flatMap((each) => each.slice(0, MAX_SAMPLES / 2));
}

/** Asked whether or not the server declares completions, since it may have them undeclared. */
export function completions(context: ExperimentContext): Promise<Answer[]> {
  return context.once("completions", async () =>
    Promise.all(
      (await completable(context)).map((params) => use(context, "completion/complete", params)),
    ),
  );
}

/** Undefined where there is no `logging/setLevel` to send. */
export function levelSet(context: ExperimentContext): Promise<Answer | undefined> {
  return context.once("level", async () =>
    context.era === "legacy" && declares(context.capabilities, "logging")
      ? use(context, "logging/setLevel", { level: USUAL_LEVEL })
      : undefined,
  );
}

export interface Called {
  callable: Callable;
  answer: Answer;
}

export function succeeded({ result }: Answer): boolean {
  return (
    result !== undefined && !result.isError && (result.resultType ?? "complete") === "complete"
  );
}

/**
 * One call to each of these tools that takes plain calls and has some allowance left. A call may
 * change what the next tool does, so each waits for the one before it, unless that one is slow.
 */
export async function callEach(
  context: ExperimentContext,
  session: Session,
  callables: Callable[],
  meta: JsonObject = {},
): Promise<Called[]> {
  const started: Promise<Called[]>[] = [];
  for (const callable of callables) {
    const left = context.calls.left(session, callable);
    if (left <= 0 || at(callable.tool, "execution", "taskSupport") === "required") continue;
    const _meta = { progressToken: `${callable.name}-${left}`, ...meta };
    const call = context.calls.call(session, callable, { params: { _meta } }).then(
      (answer) => [{ callable, answer }],
      (error: unknown) => {
        if (error instanceof EndAttempt && error.outcome.kind === "skipped") return [];
        throw error;
      },
    );
    started.push(call);
    // A later error is thrown below.
    call.catch(() => {});
    const answered = new AbortController();
    await Promise.race([call, sleep(NEXT_CALL_MS, answered.signal)]).finally(() =>
      answered.abort(),
    );
  }
  return (await Promise.all(started)).flat();
}

export function calls(context: ExperimentContext): Promise<Called[]> {
  return context.once("calls", async () => {
    const [{ items }] = await Promise.all([context.list("tools"), levelSet(context)]);
    const logs = context.era === "modern" && declares(context.capabilities, "logging");
    const meta = logs ? { [META.logLevel]: USUAL_LEVEL } : {};
    return callEach(context, context.session, context.calls.callable(items), meta);
  });
}

/** First the bare capabilities, which show a server that goes beyond them; then all that there are. */
export const MODEST = { sampling: {}, elicitation: {} };
const AMPLE = {
  sampling: { tools: {}, context: {} },
  elicitation: { form: {}, url: {} },
  roots: {},
};

/** The modern calls that ask for input. Each answer's request holds the capabilities that we declared. */
export function inputCalls(context: ExperimentContext): Promise<Called[]> {
  return context.once("input calls", async () => {
    const all = [...(await calls(context))];
    let wanting = all.filter(({ answer }) => answer.response && !succeeded(answer));
    for (const capabilities of [MODEST, AMPLE]) {
      const callables = wanting.map(({ callable }) => callable);
      const again = await callEach(context, context.session, callables, {
        [META.clientCapabilities]: capabilities,
      });
      all.push(...again);
      wanting = again.filter(({ answer }) => answer.code === ERROR.missingCapability);
    }
    return all.filter(({ answer }) => answer.result?.resultType === "input_required").reverse();
  });
}
