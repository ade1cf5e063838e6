/** Validates with @hyperjump/json-schema, first as the standard says and then as Ajv would. */
import { removeUriSchemePlugin } from "@hyperjump/browser";
import "@hyperjump/json-schema/draft-04";
import "@hyperjump/json-schema/draft-06";
import "@hyperjump/json-schema/draft-07";
import "@hyperjump/json-schema/draft-2019-09";
import {
  registerSchema,
  setShouldValidateFormat,
  setShouldValidateSchema,
  unregisterSchema,
  validate,
  type SchemaObject,
  type Validator,
} from "@hyperjump/json-schema/draft-2020-12";
import { addKeyword, getKeyword } from "@hyperjump/json-schema/experimental";
import "@hyperjump/json-schema/formats-lite";
import { value as valueOf } from "@hyperjump/json-schema/instance/experimental";
import type { JsonObject } from "../../wire/json.ts";
import type { Conformance, Misfit } from "../conformance.ts";
import type { ValidationJob } from "../validator.ts";
import { MisfitCollector } from "./misfits.ts";
import { isMultiple } from "./multiple.ts";
import { rewritten, type SchemaReading } from "./readings.ts";

const MOST_COMPILED = 500;
const ADDRESS = "https://schema.invalid/";

for (const scheme of ["http", "https", "file"]) removeUriSchemePlugin(scheme);
// `flawInSchema` has done that.
setShouldValidateSchema(false);

let reading: SchemaReading = "standard";

addKeyword<number>({
  ...getKeyword<number>("https://json-schema.org/keyword/multipleOf"),
  interpret(step, instance) {
    const value = valueOf<unknown>(instance);
    if (typeof value !== "number") return true;
    return reading === "standard" ? isMultiple(value, step) : Number.isInteger(value / step);
  },
});

const compiled = new Map<string, Validator>();

async function compile({ schema, dialect }: ValidationJob): Promise<Validator> {
  const key = `${reading} ${dialect} ${schema}`;
  let validator = compiled.get(key);
  if (validator) return validator;
  try {
    const parsed = JSON.parse(schema) as JsonObject;
    registerSchema(rewritten(parsed, dialect, reading) as SchemaObject, ADDRESS);
    validator = await validate(ADDRESS);
  } finally {
    unregisterSchema(ADDRESS);
  }
  if (compiled.size >= MOST_COMPILED) compiled.clear();
  compiled.set(key, validator);
  return validator;
}

/** "redacted" means that only values with a placeholder in them do not fit. */
async function misfitIn(
  job: ValidationJob,
  as: SchemaReading,
): Promise<Misfit | "redacted" | undefined> {
  reading = as;
  setShouldValidateFormat(as === "ajv");
  const validator = await compile(job);
  const value = job.value as Parameters<Validator>[0];
  if (validator(value).valid) return undefined;
  const collector = new MisfitCollector(job.value);
  validator(value, { plugins: [collector] });
  return collector.first ?? "redacted";
}

export async function evaluate(job: ValidationJob): Promise<Conformance> {
  const misfit = await misfitIn(job, "standard");
  if (misfit === "redacted") return { kind: "unknown", why: "a secret was taken out of the value" };
  if (misfit) return { kind: "misfit", ...misfit };
  if (!/"(format|multipleOf|dependencies|\$ref)"/.test(job.schema)) return { kind: "fits" };
  const disputed = await misfitIn(job, "ajv").catch(() => undefined);
  return typeof disputed === "object" ? { kind: "fits", disputed } : { kind: "fits" };
}
