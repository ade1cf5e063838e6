/** Keeps a replay from sending anything that may write. */
import { applyEdits, modify } from "jsonc-parser";
import { HEADER } from "../../spec/names.ts";
import { headerValues, sameName, type Header } from "../../wire/headers.ts";
import { isObject, parseJson, type JsonObject } from "../../wire/json.ts";
import { decodeValue } from "../../wire/mirrored.ts";
import { isReadOnly } from "../reduce/by-hand.ts";
import type { ReplayScript } from "./script.ts";
import { messagesOf, methodOf, nameOf, subjectOf, type Step } from "../../script/step.ts";

export interface Permit {
  /** As the live server lists them. What a file says of a tool is not trusted. */
  tools: ReadonlyMap<string, JsonObject>;
  /** The tools and methods that the user has named. */
  allowed: readonly string[];
}

const HARMLESS =
  /^(initialize|initialized|ping|server\/discover|[\w/]+\/list|resources\/(read|subscribe|unsubscribe)|prompts\/get|completion\/complete|logging\/setLevel|subscriptions\/listen|tasks\/(get|result)|notifications\/.*)$/;
const NO_SUCH_METHOD = "mcp-witness/no-such-method";
/** Enough to tell a tool call from a tool call's argument. */
const MEMBER = /["']?(method|name)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*')/g;

/** The tools and methods in a step that may write, and that the user has not allowed. */
export function barredIn(step: Step, { tools, allowed }: Permit): string[] {
  if (!["GET", "POST", "DELETE"].includes(step.verb))
    return [step.verb].filter((verb) => !allowed.includes(verb));
  const { methods, names } = readingsOf(step);
  const mirrored = (name: string) =>
    headerValues(step.headers, name).map((value) => decodeValue(value) ?? value);
  methods.push(...mirrored(HEADER.method));
  const calls = methods.includes("tools/call") ? [...names, ...mirrored(HEADER.name)] : [];
  const barred = [
    ...methods.filter((method) => method !== "tools/call" && !HARMLESS.test(method)),
    ...calls.filter((name) => !isReadOnly(tools.get(name))),
  ];
  return [...new Set(barred)].filter((name) => !allowed.includes(name));
}

/**
 * Every method and tool that some parser could find in a body. Parsers disagree about repeated
 * keys and about text that is not JSON, so there each candidate counts.
 */
function readingsOf(step: Step): { methods: string[]; names: string[] } {
  const { body = "" } = step;
  const found = [...body.replace(/\\u00([2-7][\da-f])/gi, unescapeLetter).matchAll(MEMBER)];
  const inText = (key: string) =>
    found.flatMap(([, name, value = ""]) => (name === key ? unquoted(value) : []));
  const parsed = parseJson(body);
  const values = parsed.ok ? [parsed.value].flat().filter(isObject) : [];
  const count = (text: string) => [...text.matchAll(MEMBER)].length;
  if (!parsed.ok || count(JSON.stringify(parsed.value)) !== found.length) {
    return { methods: inText("method"), names: inText("name") };
  }
  const texts = (all: unknown[]) =>
    all.flatMap((one) =>
      one === undefined ? [] : typeof one === "string" ? one : JSON.stringify(one),
    );
  const calls = values.filter((value) => membersOf(value, "method").includes("tools/call"));
  const params = calls.flatMap((call) => membersOf(call, "params"));
  return {
    methods: texts(values.flatMap((value) => membersOf(value, "method"))),
    names: texts(
      params.flatMap((one): unknown[] =>
        Array.isArray(one) ? one.slice(0, 1) : membersOf(one, "name"),
      ),
    ),
  };
}

/** Some parsers match keys without regard to case. */
function membersOf(value: unknown, name: string): unknown[] {
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, member]) =>
    key.toLowerCase() === name ? [member] : [],
  );
}

function unescapeLetter(escape: string, hex: string): string {
  const char = String.fromCharCode(parseInt(hex, 16));
  return /\w/.test(char) ? char : escape;
}

function unquoted(text: string): string {
  const parsed = parseJson(text);
  return parsed.ok && typeof parsed.value === "string" ? parsed.value : text.slice(1, -1);
}

export interface SafeScript {
  /** Undefined when nothing harmless can take the place of the failing step. */
  script: ReplayScript | undefined;
  /** What was left out of the steps before it. */
  skipped: string[];
  /** What kept the failing step itself from being sent. */
  barred: string[];
}

export function madeSafe(script: ReplayScript, permit: Permit): SafeScript {
  const earlier = script.steps.slice(0, -1);
  const skipped = [...new Set(earlier.flatMap((step) => barredIn(step, permit)))];
  const kept = earlier.filter((step) => barredIn(step, permit).length === 0);
  const [failing] = script.steps.slice(-1);
  const barred = failing ? barredIn(failing, permit) : [];
  const last = failing && barred.length > 0 ? standInFor(failing) : failing;
  const safe =
    last &&
    barredIn(last, { ...permit, allowed: [...permit.allowed, NO_SUCH_METHOD] }).length === 0;
  return { script: safe ? { ...script, steps: [...kept, last] } : undefined, skipped, barred };
}

/** A harmless request with the same headers, id and `_meta`, where most disputes lie. */
function standInFor(step: Step): Step | undefined {
  if (messagesOf(step).length !== 1 || !step.body?.trimStart().startsWith("{")) return undefined;
  const method = methodOf(step) === "tools/call" ? "tools/list" : NO_SUCH_METHOD;
  const edit = (text: string, path: string[], value?: string) =>
    applyEdits(text, modify(text, path, value, {}));
  const params = subjectOf(step)?.value.params;
  const members = isObject(params)
    ? ["name", "arguments", "task"].filter((name) => name in params)
    : [];
  const body = members.reduce(
    (text, name) => edit(text, ["params", name]),
    edit(step.body, ["method"], method),
  );
  const headers = step.headers.flatMap(([name, value]): Header[] => {
    if (sameName(name, HEADER.method)) return [[name, value === methodOf(step) ? method : value]];
    return /^mcp-(name$|param-)/i.test(name) ? [] : [[name, value]];
  });
  return {
    ...step,
    body,
    headers,
    line: step.line && {
      ...step.line,
      cuts: step.line.cuts.filter((cut) => cut < Buffer.byteLength(body)),
    },
  };
}

/** Why a request is not replayed, to follow "the request". */
export const whyBarred = (callsMade: boolean) =>
  callsMade ? "has reached the server once already" : "may write";

export function safetyNotes({ script, skipped, barred }: SafeScript, callsMade: boolean): string[] {
  const why = whyBarred(callsMade);
  const standIn = barred.length > 0 && script?.steps.at(-1);
  const flags = (names: string[]) => names.map((name) => `--allow-tool ${name}`).join(" ");
  return [
    ...(skipped.length > 0
      ? [
          `Earlier ${callsMade ? "calls" : "steps that may write"} were left out of the replays (${flags(skipped)}).`,
        ]
      : []),
    ...(standIn
      ? [
          `The failing request ${why}, so ${nameOf(standIn)} took its place, with the same headers, id and _meta (${flags(barred)}).`,
        ]
      : []),
  ];
}
