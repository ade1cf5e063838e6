/** The `Mcp-Param-*` headers that a tool asks for with `x-mcp-header`. */
import type { Answer } from "../../client/answer.ts";
import { NOWHERE, valueFor } from "../../client/arguments.ts";
import { dropHeader, memberOf, setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import type { Check } from "../../engine/check.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, skipped, EndAttempt, type Outcome } from "../../engine/outcome.ts";
import { obligation } from "../../engine/obligation.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { compare, together, type Comparison } from "../../engine/trial.ts";
import { ERROR, HEADER } from "../../spec/names.ts";
import { annotationsIn } from "../../wire/annotations.ts";
import { at, type Json, type JsonObject } from "../../wire/json.ts";
import { headerClauses } from "./clauses.ts";
import { NO_MISMATCH } from "./recorded.ts";
import { common, MISMATCH, MISMATCH_OR_BARE, onlyFlaw } from "./refusals.ts";
import { mismatchOwed, missingOwed } from "./standard-headers.ts";

export const paramMismatchOwed = obligation({
  ...common,
  id: "headers/param-mismatch-refused",
  title: "An Mcp-Param header must match its argument",
  headline: "An Mcp-Param header that contradicts its argument is not refused properly",
  clause: headerClauses.paramMismatchRefused,
  explainedBy: [mismatchOwed.id],
  fix: "Compare each Mcp-Param header with its argument, and answer 400 with error -32020 when it differs.",
  arises: onlyFlaw("different", true),
});

export const paramMissingOwed = obligation({
  ...common,
  id: "headers/param-missing-refused",
  title: "A marked argument needs its header",
  headline: "A marked argument without its header is not refused properly",
  clause: headerClauses.paramMissingRefused,
  explainedBy: [paramMismatchOwed.id, missingOwed.id, mismatchOwed.id],
  fix: "Answer 400 with error -32020 when an argument marked with x-mcp-header comes without its header.",
  arises: onlyFlaw("missing", true),
});

interface Param {
  header: string;
  property: string[];
  value: Json;
  /** The schema takes any string. */
  free: boolean;
}

/** The one tool that we try the headers on, with one marked argument of each type that it has. */
interface Subject {
  tool: Callable;
  params: Param[];
  /** With all of them set. */
  args: JsonObject;
  control: Answer;
  call: (edit?: Edit, args?: JsonObject) => Promise<Answer>;
}

function withValue(args: JsonObject, property: string[], value: Json): JsonObject {
  const copy = structuredClone(args);
  memberOf(copy, ...property.slice(0, -1))[property.at(-1) ?? ""] = value;
  return copy;
}

/** A tool that may write gets the user's arguments as they are. */
const isFixed = ({ given, readOnly }: Callable) => given !== undefined && !readOnly;

function paramsOf(callable: Callable): Param[] {
  const { tool, args } = callable;
  const annotations = annotationsIn(tool.inputSchema);
  // A client must leave such a tool alone.
  if (annotations.some(({ flaw }) => flaw)) return [];
  const params = annotations.flatMap(({ name, property, schema }) => {
    const value =
      at(args, ...property) ?? valueFor(schema, property.at(-1) ?? "", tool.inputSchema);
    if (isFixed(callable) && at(args, ...property) === undefined) return [];
    const free = ["enum", "const", "pattern", "format", "maxLength"].every((key) => !schema[key]);
    if (value === undefined || typeof value === "object") return [];
    return { header: HEADER.paramPrefix + name, property, value, free };
  });
  return [
    ...new Map(params.reverse().map((param) => [typeof param.value, param])).values(),
  ].reverse();
}

function subjectOf(context: ExperimentContext): Promise<Subject> {
  return context.once("the tool with headers", async () => {
    const [best] = context.calls
      .callable((await context.list("tools")).items)
      .map((tool) => ({ tool, params: paramsOf(tool) }))
      .filter(({ params }) => params.length > 0)
      // It gets many calls, and with arguments of ours.
      .sort((a, b) => +b.tool.readOnly - +a.tool.readOnly || b.params.length - a.params.length);
    if (!best) throw new EndAttempt(context.calls.none("tool with `x-mcp-header`"));
    const { tool, params } = best;
    const all = params.reduce((args, p) => withValue(args, p.property, p.value), tool.args);
    const call = (edit?: Edit, args = all) =>
      context.calls.call(context.session, tool, { args, edit, purpose: "headers" });
    return { tool, params, args: all, call, control: await call() };
  });
}

/** The headers were not what the server objected to, if it objected at all. */
function mayServeAsControl({ ok, response, code, status = 0 }: Answer): boolean {
  return ok || (response !== undefined && code !== ERROR.headerMismatch && status < 400);
}

/** An experiment on that tool, once a call with the right headers has been taken. */
function onTool(check: Check, run: (subject: Subject) => Promise<Outcome> | Outcome): Experiment {
  return {
    ...check,
    async run(context) {
      const subject = await subjectOf(context);
      const { control: answer } = subject;
      if (mayServeAsControl(answer)) return run(subject);
      return inconclusive(`The control got ${gist(answer)}.`, { answer });
    },
  };
}

const declared = { party: "server", transports: ["http"] } as const;
/** An argument whose value we may choose. */
const ofType = ({ tool, params }: Subject, type: string) =>
  (isFixed(tool) ? [] : params).find(
    ({ value, free }) => typeof value === type && (free || type !== "string"),
  );

type Naming = Omit<Comparison, "expect">;

/** The arguments may have been looked at first, so the answer says nothing of the headers. */
const aboutArguments = ({ what }: Naming, answer: Answer) =>
  inconclusive(`${what} got ${gist(answer)}, which may be about our arguments.`, { answer });

/** We made the arguments up, so only a result and -32020 say what became of the headers. */
function taken(naming: Naming, answer: Answer, control?: Answer): Outcome {
  if (!answer.ok && NO_MISMATCH.holds(answer)) return aboutArguments(naming, answer);
  return compare({ ...naming, expect: [NO_MISMATCH] }, answer, control);
}

/** If the control was refused in the same way, the call has two faults. */
function refused(naming: Naming, answer: Answer, control: Answer): Outcome {
  if (!control.ok && answer.code === control.code) return aboutArguments(naming, answer);
  return compare({ ...naming, expect: MISMATCH }, answer, control);
}

export const paramAccepted: Experiment = {
  ...declared,
  id: "headers/param-accepted",
  title: "Right Mcp-Param headers are accepted",
  headline: "Right Mcp-Param headers are refused",
  clause: headerClauses.paramMismatchRefused,
  fix: "Compare a string as it is, an integer in decimal, and a boolean as true or false.",
  single: true,
  async run(context) {
    const { control, params } = await subjectOf(context);
    const types = params.map(({ value }) => (typeof value === "number" ? "integer" : typeof value));
    const what = `A call with the right headers (${types.join(", ")})`;
    return taken({ what }, control);
  },
};

export const paramAbsent = onTool(
  {
    ...declared,
    id: "headers/param-absent",
    title: "An absent argument needs no header",
    headline: "A header is demanded for an absent argument",
    clause: headerClauses.paramNotExpected,
    fix: "Ask for an Mcp-Param header only when its argument is there and not null.",
  },
  async ({ tool, params, call, control }) => {
    if (params.every(({ property }) => at(tool.args, ...property) !== undefined)) {
      return skipped("The tool requires every argument that it has mirrored.");
    }
    const what = "A call that leaves out a marked argument and its header";
    return taken({ what }, await call(undefined, tool.args), control);
  },
);

export const paramMismatchRefused = onTool(paramMismatchOwed, async ({ params, call, control }) => {
  const findings: Outcome[] = [];
  for (const { header, value } of params) {
    const wrong =
      typeof value === "number" ? value + 1 : typeof value === "boolean" ? !value : "x.invalid";
    const text = wrong === value ? NOWHERE : String(wrong);
    const answer = await call(setHeader(header, text));
    const what = `A call whose ${header} disagrees with its argument`;
    findings.push(refused({ what, mark: `${header}: ${text}` }, answer, control));
    if (findings.at(-1)?.kind === "broken") break;
  }
  return together(
    findings,
    `A wrong value is refused in ${params.map((p) => p.header).join(", ")}.`,
  );
});

export const paramMissingRefused = onTool(
  paramMissingOwed,
  async ({ params: [param], call, control }) => {
    const header = param?.header ?? "";
    const what = `A call without ${header}`;
    return refused({ what }, await call(dropHeader(header)), control);
  },
);

const ACCENTED = `é.${NOWHERE}`;
const NO_STRING = skipped("The tool mirrors no argument that takes any string.");
const NO_INTEGER = skipped("The tool mirrors no integer.");

export const paramDecoded = onTool(
  {
    ...declared,
    id: "headers/param-base64",
    title: "An Mcp-Param value in Base64 is decoded",
    headline: "An Mcp-Param value in Base64 is not decoded",
    clause: headerClauses.decoded,
    explainedBy: ["headers/name-base64"],
    fix: "Decode a value of the form =?base64?…?= as UTF-8 before you compare it with the argument.",
  },
  async (subject) => {
    const param = ofType(subject, "string");
    if (!param) return NO_STRING;
    const answer = await subject.call(undefined, withValue(subject.args, param.property, ACCENTED));
    const what = `A call whose ${param.header} is in Base64`;
    return taken({ what, mark: "=?base64?" }, answer, subject.control);
  },
);

export const paramCharacters = onTool(
  {
    ...declared,
    id: "headers/param-characters",
    title: "A raw non-ASCII Mcp-Param value is refused",
    headline: "A raw non-ASCII Mcp-Param value is not refused properly",
    clause: headerClauses.paramCharactersRefused,
    explainedBy: [paramMismatchOwed.id, "headers/mismatch-refused"],
    fix: "Refuse an Mcp-Param value that holds anything but visible ASCII, spaces and tabs.",
  },
  async (subject) => {
    const param = ofType(subject, "string");
    if (!param) return NO_STRING;
    const args = withValue(subject.args, param.property, ACCENTED);
    const answer = await subject.call(setHeader(param.header, ACCENTED), args);
    const what = `A call whose ${param.header} holds a byte outside ASCII`;
    const code = answer.code ?? ERROR.headerMismatch;
    if (code === ERROR.invalidParams || code === subject.control.code) {
      return aboutArguments({ what }, answer);
    }
    // The HTTP stack itself may be the one to refuse it, with no JSON-RPC error.
    return compare({ what, expect: MISMATCH_OR_BARE, mark: ACCENTED }, answer, subject.control);
  },
);

function respelt(check: Omit<Check, "party" | "clause">, spell: (n: number) => string): Experiment {
  const whole = { ...declared, ...check, clause: headerClauses.integersCompared };
  return onTool(whole, async (subject) => {
    const param = ofType(subject, "number");
    if (typeof param?.value !== "number") return NO_INTEGER;
    const text = spell(param.value);
    const answer = await subject.call(setHeader(param.header, text));
    const what = `A call with ${text} in ${param.header} and ${param.value} in the body`;
    const mark = `${param.header}: ${text}`;
    const { control } = subject;
    // The arguments are those of the control, so any refusal is about the header.
    if (control.ok) return compare({ what, expect: [aResult], mark }, answer, control);
    return taken({ what, mark }, answer, control);
  });
}

export const asNumbers = respelt(
  {
    id: "headers/param-as-number",
    title: "42.0 in a header matches 42",
    headline: "42.0 in a header does not match 42",
    fix: "Compare an integer's header with its argument as numbers, not as text.",
  },
  (value) => `${value}.0`,
);

export const leadingZeros = respelt(
  {
    id: "headers/param-leading-zeros",
    title: "007 in a header matches 7",
    headline: "007 in a header does not match 7",
    // The specification does not say whether this spelling is a number.
    atMost: "advisory",
    explainedBy: [asNumbers.id],
    fix: "Nothing is required. To be lenient, read the header as a decimal number.",
  },
  (value) => String(value).replace(/\d/, "00$&"),
);
