/** Whether a value conforms to a peer's schema. No reference is ever fetched. */
import type { Ajv, ErrorObject, Options, ValidateFunction } from "ajv";
import { createRequire } from "node:module";
import { createContext, Script, type Context } from "node:vm";
import type { Revision } from "../spec/revisions.ts";
import { at, brief, type Json, type JsonObject, type JsonPath } from "../wire/json.ts";
import { dialectsOf, type Dialect } from "./dialects.ts";
import { plainlyFits } from "./plainly.ts";
import { stepsOf } from "./pointer.ts";
import { flawInSchema } from "./validity.ts";

export type Conformance =
  | { kind: "fits" }
  /** `problem` follows the path in a sentence: "must be number". */
  | { kind: "misfit"; path: JsonPath; problem: string }
  | { kind: "unknown"; why: string };

/** A pattern or a nest of `anyOf` from a peer can take for ever. */
export const TIME_LIMIT_MS = 2000;

const BUILDS: Partial<Record<Dialect, string>> = {
  "draft-06": "ajv",
  "draft-07": "ajv",
  "2019-09": "ajv/dist/2019.js",
  "2020-12": "ajv/dist/2020.js",
};

const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  multipleOfPrecision: 6,
  logger: false,
  code: { optimize: false },
};

type Judge = (value: Json) => Conformance;
const judges = new WeakMap<JsonObject, Partial<Record<Revision, Judge>>>();

export function conformance(value: Json, schema: JsonObject, revision: Revision): Conformance {
  const known = judges.get(schema) ?? {};
  judges.set(schema, known);
  return (known[revision] ??= judgeFor(schema, revision))(value);
}

/** Where the dialect is open, a value that fits in any of them fits. */
function judgeFor(schema: JsonObject, revision: Revision): Judge {
  const dialects = dialectsOf(schema, revision).filter((each) => !flawInSchema(schema, each));
  if (dialects.length === 0) {
    return () => ({
      kind: "unknown",
      why: "the schema is invalid, or in a dialect we do not know",
    });
  }
  const supported = dialects.filter((dialect) => BUILDS[dialect]);
  const readings = supported.map((dialect) => ajvJudge(schema, dialect));
  return (value) => {
    if (plainlyFits(value, schema)) return { kind: "fits" };
    let misfit: Conformance | undefined;
    for (const read of readings) {
      const outcome = read(value);
      if (outcome.kind !== "misfit") return outcome;
      misfit ??= outcome;
    }
    return misfit ?? { kind: "unknown", why: "we do not evaluate draft-04 schemas" };
  };
}

function ajvJudge(schema: JsonObject, dialect: Dialect): Judge {
  let validate: ValidateFunction | undefined;
  let givenUp: Conformance | undefined;
  return (value) => {
    if (givenUp) return givenUp;
    const ajv = validate ? undefined : newAjv(dialect);
    try {
      return withinLimit(() => {
        // `$async` is ajv's own keyword, and would make the answer a promise.
        validate ??= ajv?.compile({ ...schema, $async: false });
        return validate?.(value) ? { kind: "fits" } : misfitOf(value, validate?.errors?.at(-1));
      });
    } catch (error) {
      return (givenUp = { kind: "unknown", why: whyNot(error) });
    }
  };
}

function newAjv(dialect: Dialect): Ajv {
  const build = createRequire(import.meta.url)(BUILDS[dialect] ?? "ajv") as { default: typeof Ajv };
  return new build.default({ ...OPTIONS, ignoreKeywordsWithRef: dialect.startsWith("draft") });
}

function misfitOf(value: Json, error: ErrorObject | undefined): Conformance {
  const path: (string | number)[] = [];
  for (const step of stepsOf(error?.instancePath ?? "")) {
    path.push(Array.isArray(at(value, ...path)) ? Number(step) : step);
  }
  const extra = at(error?.params, "additionalProperty") ?? at(error?.params, "unevaluatedProperty");
  if (typeof extra === "string") {
    return { kind: "misfit", path: [...path, extra], problem: "is not among the properties" };
  }
  const problem = (error?.message ?? "does not fit").replace("NOT", "not");
  return { kind: "misfit", path, problem };
}

function whyNot(error: unknown): string {
  return at(error, "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT"
    ? `evaluating the schema took over ${TIME_LIMIT_MS / 1000} s`
    : `the schema cannot be evaluated: ${brief((error as Error).message, 120)}`;
}

let runner: { script: Script; context: Context } | undefined;

/** Only `node:vm` can stop synchronous code, a regular expression included. */
function withinLimit(work: () => Conformance): Conformance {
  runner ??= { script: new Script("work()"), context: createContext() };
  runner.context.work = work;
  return runner.script.runInContext(runner.context, { timeout: TIME_LIMIT_MS }) as Conformance;
}
