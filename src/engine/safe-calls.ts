/** The only way in which `check` calls a tool: few tools, few times, and none that may write. */
import type { Answer } from "../client/answer.ts";
import { argumentsFor, isLengthy } from "../client/arguments.ts";
import type { Session, StepOptions } from "../client/session.ts";
import { annotationsIn } from "../wire/annotations.ts";
import { at, objectAt, type JsonObject } from "../wire/json.ts";
import { skipped, EndAttempt, type Outcome } from "./outcome.ts";
import type { CheckOptions } from "./runner/options.ts";

export const MAX_TOOLS = 10;
/**
 * The calls that one tool may get in each revision, by purpose. `--repeat` multiplies them. Only one
 * tool is used for the mirrored headers, mostly in calls to be refused, and one for `--streams`.
 */
const ALLOWANCES = { usual: 5, names: 6, headers: 14, path: 2 };
type Purpose = keyof typeof ALLOWANCES;
const QUICK_WAIT_MS = 2000;

export interface Callable {
  name: string;
  /** As the server listed it. */
  tool: JsonObject;
  args: JsonObject;
  readOnly: boolean;
}

export interface SafeCallOptions extends StepOptions {
  /** In place of the tool's usual ones. They must name no real host. */
  args?: JsonObject;
  /** Further members of `params`, such as `_meta`. */
  params?: JsonObject;
  /** The allowance that it draws on. */
  purpose?: Purpose;
}

export class SafeCalls {
  readonly #chosen = new Set<string>();
  readonly #times = new Map<string, number>();
  readonly #spent = new Map<string, number>();
  readonly #picked = new WeakMap<JsonObject[], Callable[]>();

  constructor(private readonly options: CheckOptions) {}

  /** Every tool that we called. */
  get made(): { tool: string; times: number }[] {
    return [...this.#times].map(([tool, times]) => ({ tool, times }));
  }

  /** The tools of a listing that we may call, those with the most to show first. */
  callable(tools: JsonObject[]): Callable[] {
    const picked = this.#picked.get(tools) ?? this.#pick(tools);
    this.#picked.set(tools, picked);
    return picked;
  }

  /** What to find when no tool suits. */
  none(needs = "tool"): Outcome {
    return this.options.calls === false
      ? skipped("It needs a tool call.", "leave out --no-calls")
      : skipped(`The server has no read-only ${needs} that we can call.`, "--allow-tool NAME");
  }

  /** How many more calls a tool may get in this revision. */
  left({ revision }: Session, { name }: Callable, purpose: Purpose = "usual"): number {
    const allowed = ALLOWANCES[purpose] * (this.options.repeat ?? 1);
    return allowed - (this.#spent.get(`${revision} ${purpose} ${name}`) ?? 0);
  }

  /** Calls and waits. Once the tool's allowance is spent, it ends the attempt as skipped. */
  async call(session: Session, callable: Callable, options: SafeCallOptions = {}): Promise<Answer> {
    const timeoutMs = this.options.quick ? QUICK_WAIT_MS : undefined;
    const [params, step] = this.#prepare(session, callable, { timeoutMs, ...options });
    return session.request("tools/call", params, step);
  }

  /** Calls and returns at once. */
  start(session: Session, callable: Callable, options: SafeCallOptions = {}): Answer {
    return session.start("tools/call", ...this.#prepare(session, callable, options));
  }

  #prepare(
    session: Session,
    callable: Callable,
    options: SafeCallOptions,
  ): [JsonObject, StepOptions] {
    const { name, tool, readOnly } = callable;
    const { purpose = "usual" } = options;
    if (this.left(session, callable, purpose) <= 0) {
      throw new EndAttempt(
        skipped(`We have called ${name} as often as we allow ourselves.`, "--only"),
      );
    }
    const key = `${session.revision} ${purpose} ${name}`;
    this.#spent.set(key, (this.#spent.get(key) ?? 0) + 1);
    this.#times.set(name, (this.#times.get(name) ?? 0) + 1);
    return [
      { name, arguments: options.args ?? callable.args, ...options.params },
      { inputSchema: tool.inputSchema, resend: readOnly, ...options },
    ];
  }

  #pick(tools: JsonObject[]): Callable[] {
    const { calls, allowTools = [], toolArgs = {} } = this.options;
    if (calls === false) return [];
    const isReadOnly = (tool: JsonObject) => at(tool, "annotations", "readOnlyHint") === true;
    // A name that is listed twice may reach either tool.
    const mayWrite = new Set(tools.filter((tool) => !isReadOnly(tool)).map(({ name }) => name));
    const picked = new Map<string, Callable>();
    for (const tool of byInterest(tools)) {
      const { name } = tool;
      if (typeof name !== "string" || picked.has(name)) continue;
      const readOnly = !mayWrite.has(name);
      const given = Object.hasOwn(toolArgs, name) ? toolArgs[name] : undefined;
      const asked = allowTools.includes(name) || (readOnly && given !== undefined);
      const room = this.#chosen.has(name) || this.#chosen.size < MAX_TOOLS;
      const args = (asked || (readOnly && room)) && (given ?? argumentsFor(tool.inputSchema));
      if (!args) continue;
      if (!asked) this.#chosen.add(name);
      picked.set(name, { name, tool, args, readOnly });
    }
    return [...picked.values()];
  }
}

function byInterest(tools: JsonObject[]): JsonObject[] {
  const interest = (tool: JsonObject) =>
    (annotationsIn(tool.inputSchema).length > 0 ? 8 : 0) +
    (Object.keys(objectAt(tool, "inputSchema", "properties") ?? {}).some(isLengthy) ? 4 : 0) +
    (["optional", "required"].some((s) => s === at(tool, "execution", "taskSupport")) ? 2 : 0) +
    (tool.outputSchema ? 1 : 0);
  return tools
    .map((tool) => ({ tool, interest: interest(tool) }))
    .sort((a, b) => b.interest - a.interest)
    .map(({ tool }) => tool);
}
