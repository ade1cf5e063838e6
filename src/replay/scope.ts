/** Gives a file's variables their values. */
import { selectorOf } from "../script/received.ts";
import { dynamicValue } from "./dynamic.ts";
import {
  LineError,
  type HttpFile,
  type Placeholder,
  type FileRequest,
  type Template,
} from "./http-file.ts";

/** A value that an earlier step's answer will give. */
interface Reference {
  kind: "answer";
  step: number;
  take: string;
  expression: string;
}

export type Segment =
  /** `written` is the file's own text, and `value` is what a variable stood for. */
  | { kind: "written" | "value"; text: string }
  /** Over stdio, what follows goes in a write of its own. */
  | { kind: "flush" }
  | Reference;

export interface Values {
  /** From the command line. They win over the file's own. */
  given: ReadonlyMap<string, string>;
  /** From an environment file. The file's own win over them. */
  environment: ReadonlyMap<string, string>;
  /** Hears of each value that no report may repeat. */
  onSecret(value: string): void;
}

/** Variables that refer to each other could otherwise grow without bound. */
const MAX_LOOKUPS = 10_000;

/** Resolves all that can be known before the step's turn comes. */
export function resolve(
  parts: Template,
  step: FileRequest,
  file: HttpFile,
  values: Values,
): Segment[] {
  let lookups = 0;
  const expand = (inner: Template, within: string[]): Segment[] =>
    inner.flatMap((part) =>
      typeof part === "string" ? [{ kind: "written", text: part }] : lookUp(part, within),
    );

  const lookUp = (placeholder: Placeholder, within: string[]): Segment[] => {
    const { expression, line } = placeholder;
    if (within.includes(expression) || ++lookups > MAX_LOOKUPS || within.length > 100) {
      throw new LineError(line, `{{${expression}}} never reaches a value.`, "Break the circle.");
    }
    if (expression === "$flush") return [{ kind: "flush" }];
    if (expression.startsWith("$")) {
      const { text, secret } = dynamicValue(placeholder, file.path);
      if (secret) values.onSecret(text);
      return [{ kind: "value", text }];
    }
    if (expression.startsWith("%")) {
      return lookUp({ expression: expression.slice(1), line }, within).map((segment) =>
        "text" in segment ? { kind: "value", text: encodeURIComponent(segment.text) } : segment,
      );
    }
    const given = values.given.get(expression);
    if (given !== undefined) return [{ kind: "value", text: given }];
    const defined = file.variables.filter(({ name }) => name === expression);
    const nearest = defined.findLast((variable) => variable.line < step.line) ?? defined[0];
    if (nearest) return expand(nearest.value, [...within, expression]);
    const text = values.environment.get(expression);
    return [text === undefined ? reference(placeholder, step, file) : { kind: "value", text }];
  };

  return expand(parts, []);
}

function reference(
  { expression, line }: Placeholder,
  from: FileRequest,
  file: HttpFile,
): Reference {
  const [, name, rest = ""] = /^(.+?)\.response\.(.*)$/s.exec(expression) ?? [];
  if (name === undefined) {
    throw new LineError(
      line,
      `{{${expression}}} has no value.`,
      expression === "url"
        ? "Name the server with --against URL, or after --."
        : `Define it with "@${expression} = …", or give --var ${expression}=VALUE or --environment NAME.`,
    );
  }
  const step = file.steps
    .slice(0, file.steps.indexOf(from))
    .findLastIndex((earlier, index) => earlier.name === name || `#${index + 1}` === name);
  if (step === -1) {
    throw new LineError(
      line,
      `No request before line ${from.line} is named "${name}".`,
      `Put "# @name ${name}" above the request whose answer you need.`,
    );
  }
  if (selectorOf(rest)) return { kind: "answer", step, take: rest, expression };
  throw new LineError(
    line,
    `{{${expression}}} names no part of an answer.`,
    "After response., write headers.NAME, body.$.PATH with members and indexes, or status.",
  );
}
