/** Each server's outcome, saved as it finishes, so that a run that was cut short can carry on. */
import { createHmac, randomBytes } from "node:crypto";
import { appendFileSync, createReadStream, existsSync, statSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileError, WitnessError } from "../errors.ts";
import { writeAtomically } from "../files.ts";
import { arrayAt, at, parseJson, stringAt } from "../wire/json.ts";
import type { ServerOutcome } from "./outcome.ts";

const KIND = "mcp-witness-fleet-journal";
const FORMAT = 1;

/** JSON Lines: a header, and then one outcome a line, under a key for all that led to it. */
export class Journal {
  private constructor(
    readonly path: string,
    private readonly salt: string,
    private readonly saved: Map<string, ServerOutcome>,
  ) {}

  /** `onRead` sees each saved outcome once, and returns what to keep of it. */
  static async open(
    path: string,
    resume: boolean,
    onRead: (saved: ServerOutcome) => ServerOutcome,
  ) {
    const saved = new Map<string, ServerOutcome>();
    let salt: string | undefined;
    for await (const line of linesOf(path)) {
      // A kill may have cut a line short. That server is checked again.
      const parsed = parseJson(line);
      const value = parsed.ok ? parsed.value : undefined;
      const key = stringAt(value, "key");
      if (salt === undefined) salt = saltIn(value, path);
      else if (key && arrayAt(value, "results").length > 0)
        saved.set(key, onRead(value as unknown as ServerOutcome));
      if (!resume) break;
    }
    if (resume && salt !== undefined) {
      const journal = new Journal(path, salt, saved);
      journal.#append("\n");
      return journal;
    }
    salt = randomBytes(16).toString("hex");
    writeAtomically(path, `${JSON.stringify({ kind: KIND, format: FORMAT, salt })}\n`, 0o600);
    return new Journal(path, salt, saved);
  }

  /** What was checked, and how, holds secrets. Only a salted hash of it is stored. */
  keyFor(conditions: unknown): string {
    return createHmac("sha256", this.salt).update(JSON.stringify(conditions)).digest("base64url");
  }

  find(key: string): ServerOutcome | undefined {
    return this.saved.get(key);
  }

  add(key: string, outcome: ServerOutcome): void {
    this.#append(`${JSON.stringify({ key, ...outcome })}\n`);
  }

  #append(text: string): void {
    try {
      appendFileSync(this.path, text);
    } catch (error) {
      throw fileError("write", this.path, error);
    }
  }
}

async function* linesOf(path: string): AsyncIterable<string> {
  if (!existsSync(path)) return;
  if (!statSync(path).isFile()) {
    throw new WitnessError(`${path} is not an ordinary file.`, "Name one with --journal.");
  }
  const input = createReadStream(path);
  try {
    yield* createInterface({ input, crlfDelay: Infinity });
  } catch (error) {
    throw fileError("read", path, error);
  } finally {
    input.destroy();
  }
}

/** A file that is no journal is never written over. */
function saltIn(header: unknown, path: string): string {
  const salt = stringAt(header, "salt");
  if (at(header, "kind") === KIND && at(header, "format") === FORMAT && salt) return salt;
  throw new WitnessError(
    `${path} is not a journal that this version wrote.`,
    "Remove it, or name another file with --journal.",
  );
}
