/** Reads our own JSON files, so that a mistake gets its line and cause. */
import {
  findNodeAtLocation,
  parse,
  parseTree,
  printParseErrorCode,
  type ParseError,
} from "jsonc-parser";
import type { ZodType } from "zod";
import { WitnessError } from "../errors.ts";
import { at, formatPath, parseJson, type JsonPath } from "../wire/json.ts";

const LENIENT = { allowTrailingComma: true };

export class JsonFile {
  constructor(
    readonly path: string,
    readonly text: string,
    /** What to do about a mistake in it. */
    private readonly next: string,
  ) {}

  /** Comments and trailing commas are allowed. */
  value(): unknown {
    const strict = parseJson(this.text);
    if (strict.ok) return strict.value;
    if (strict.cause === "too-deep") throw this.#mistake(undefined, `it is ${strict.detail}`);
    if (this.text.trim() === "") throw this.#mistake(undefined, "the file is empty");
    const errors: ParseError[] = [];
    const value = this.#guarded(() => parse(this.text, errors, LENIENT) as unknown);
    const [first] = errors;
    if (!first) return value;
    const cause = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw this.#mistake(first.offset, `this is not JSON (${cause})`);
  }

  validated<T>(value: unknown, schema: ZodType<T>): T {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const path = (issue?.path ?? []) as JsonPath;
    if (issue?.code === "unrecognized_keys") {
      throw this.mistakeAt([...path, issue.keys[0] ?? ""], "is no member that we know");
    }
    const cause = at(value, ...path) === undefined ? "is missing" : `is wrong: ${issue?.message}`;
    throw this.mistakeAt(path, cause);
  }

  /** The cause reads on from the path, as in "is missing". */
  mistakeAt(path: JsonPath, cause: string, next?: string): WitnessError {
    const tree = this.#guarded(() => parseTree(this.text, [], LENIENT));
    let node = tree;
    for (const step of path) node = (node && findNodeAtLocation(node, [step])) ?? node;
    const subject = path.length > 0 ? formatPath(path) : "the top level";
    return this.#mistake(node?.offset, `${subject} ${cause}`, next);
  }

  /** A comment can hide the nesting from the quick scan, and this parser is recursive. */
  #guarded<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw error instanceof RangeError
        ? this.#mistake(undefined, "it is nested too deeply")
        : error;
    }
  }

  #mistake(offset: number | undefined, cause: string, next = this.next): WitnessError {
    const line =
      offset === undefined ? "" : `:${this.text.slice(0, offset).split(/\r\n?|\n/).length}`;
    return new WitnessError(`${this.path}${line}: ${cause}.`, next);
  }
}
