/** Holds one of our own JSON files against its schema, so that a mistake gets its line and cause. */
import type { ZodType } from "zod";
import { WitnessError } from "../errors.ts";
import { readJsonc } from "../jsonc.ts";
import { at, formatPath, parseJson, type JsonPath } from "./json.ts";

export class JsonFile {
  /** Comments and trailing commas are allowed. */
  readonly value: unknown;

  constructor(
    readonly path: string,
    readonly text: string,
    /** What to do about a mistake in it. */
    private readonly next: string,
  ) {
    // The lenient parser is many times slower, and a fleet's report is large.
    const strict = parseJson(text);
    if (!strict.ok && strict.cause === "too-deep") {
      throw new WitnessError(`${path} is ${strict.detail}.`, next);
    }
    this.value = strict.ok ? strict.value : readJsonc(path, text).value;
  }

  validated<T>(schema: ZodType<T>): T {
    const parsed = schema.safeParse(this.value);
    if (parsed.success) return parsed.data;
    const { issues } = parsed.error;
    // A misspelt member is also a missing one, and the spelling is the cause.
    const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
    const path = (issue?.path ?? []) as JsonPath;
    if (issue?.code === "unrecognized_keys") {
      throw this.mistakeAt([...path, issue.keys[0] ?? ""], "is no member that we know");
    }
    const missing = at(this.value, ...path) === undefined;
    throw this.mistakeAt(path, missing ? "is missing" : `is wrong: ${issue?.message}`);
  }

  /** The cause reads on from the path, as in "is missing". */
  mistakeAt(path: JsonPath, cause: string, next = this.next): WitnessError {
    const line = readJsonc(this.path, this.text).lineOf(path);
    const subject = path.length > 0 ? formatPath(path) : "the top level";
    return new WitnessError(`${this.path}:${line}: ${subject} ${cause}.`, next);
  }
}
