/** The only way in which `check` calls a tool: few tools, few times, and none that may write. */
import type { Answer } from "../client/answer.ts";
import { argumentsFor, isLengthy } from "../client/arguments.ts";
import { listAll } from "../client/lists.ts";
import type { Session, StepOptions } from "../client/session.ts";
import { annotationsIn } from "../wire/annotations.ts";
import { arrayAt, at, brief, objectAt, stringAt, type JsonObject } from "../wire/json.ts";
import type { Message } from "../wire/jsonrpc.ts";
import { skipped, EndAttempt, type Outcome } from "./outcome.ts";
import type { CheckOptions } from "./runner/options.ts";
import { leftOutNote, type ReasonLeftOut } from "./tools-left-out.ts";

export const MAX_TOOLS = 10;
/**
 * The calls that one tool may get in each revision, by purpose. `--repeat` multiplies them. Only one
 * tool is used as a place and one for the mirrored headers, mostly in calls to be refused, and one
 * for `--streams`.
 */
const ALLOWANCES = { usual: 5, places: 24, "follow-up": 4, headers: 14, path: 2 };
type Purpose = keyof typeof ALLOWANCES;
const QUICK_WAIT_MS = 2000;

export interface Callable {
  name: string;
  /** As the server listed it. */
  tool: JsonObject;
  args: JsonObject;
  readOnly: boolean;
  /** The arguments, if they are the user's. */
  given?: JsonObject;
}

export interface SafeCallOptions extends StepOptions {
  /** In place of the tool's usual ones. They must name no real host. */
  args?: JsonObject;
  /** Further members of `params`, such as `_meta`. */
  params?: JsonObject;
  /** The allowance that it draws on. */
  purpose?: Purpose;
}

const isReadOnly = (tool: unknown) => at(tool, "annotations", "readOnlyHint") === true;

export class SafeCalls {
  readonly #chosen = new Set<string>();
  readonly #times = new Map<string, number>();
  readonly #spent = new Map<string, number>();
  readonly #picked = new WeakMap<JsonObject[], Callable[]>();
  readonly #listed = new Map<string, ReasonLeftOut>();
  /** As "revision name": each tool that any listing has shown without the read-only mark. */
  readonly #unmarked = new Set<string>();
  /** How often the server has announced, in any session, that its tools changed. */
  #changes = 0;
  /** Each session's latest listing after a change. It has no names if it failed. */
  readonly #relisted = new WeakMap<Session, { changes: number; names: Promise<Set<unknown>> }>();

  constructor(private readonly options: CheckOptions) {}

  /** Every tool that we called. */
  get made(): { tool: string; times: number }[] {
    return [...this.#times].map(([tool, times]) => ({ tool, times }));
  }

  /** For the report: the tools that we did not call. */
  get notes(): string[] {
    const uncalled = [...this.#listed].filter(([name]) => !this.#times.has(name));
    return leftOutNote(new Map(uncalled), this.#times.size);
  }

  /** Takes every message from the server, to learn that a tool is no longer read-only. */
  hear({ revision }: Session, { value }: Message): void {
    if (value.method === "notifications/tools/list_changed") this.#changes++;
    for (const tool of arrayAt(value, "result", "tools")) {
      if (!isReadOnly(tool)) this.#unmarked.add(`${revision} ${stringAt(tool, "name")}`);
    }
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
    await this.#confirm(session, callable);
    const [params, step] = this.#prepare(session, callable, { timeoutMs, ...options });
    return session.request("tools/call", params, step);
  }

  /** Calls, and does not wait for the answer. */
  async start(
    session: Session,
    callable: Callable,
    options: SafeCallOptions = {},
  ): Promise<Answer> {
    await this.#confirm(session, callable);
    return session.start("tools/call", ...this.#prepare(session, callable, options));
  }

  /** Ends the attempt as skipped unless the tool is still read-only, or the user has allowed it. */
  async #confirm(session: Session, { name }: Callable): Promise<void> {
    if (this.options.allowTools?.includes(name)) return;
    const gone = this.#changes > 0 && !(await this.#namesNow(session)).has(name);
    if (!gone && !this.#unmarked.has(`${session.revision} ${name}`)) return;
    this.#listed.set(name, "changed");
    const why = `The tools changed, and ${brief(name)} is no longer listed as read-only.`;
    throw new EndAttempt(skipped(why, "--allow-tool NAME"));
  }

  #namesNow(session: Session): Promise<Set<unknown>> {
    const known = this.#relisted.get(session);
    if (known?.changes === this.#changes) return known.names;
    const names = listAll(session, "tools").then(({ items }) => new Set(items.map((t) => t.name)));
    this.#relisted.set(session, { changes: this.#changes, names });
    return names;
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
      const wanted = calls !== false && (asked || (readOnly && room));
      const args = wanted && (given ?? argumentsFor(tool.inputSchema));
      const barred = calls === false ? "no-calls" : readOnly ? "too-many" : "may-write";
      if (!this.#listed.has(name)) {
        this.#listed.set(name, args ? "unneeded" : wanted ? "no-arguments" : barred);
      }
      if (!args) continue;
      if (!asked) this.#chosen.add(name);
      picked.set(name, { name, tool, args, readOnly, given });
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
