/** The variables that begin with `$`. */
import { randomInt, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readDotenv } from "../dotenv.ts";
import { parseJson } from "../wire/json.ts";
import { LineError, type Placeholder } from "./http-file.ts";

export interface Dynamic {
  text: string;
  /** It came from the user's environment, so no report may repeat it. */
  secret?: boolean;
}

/** `path` is that of the `.http` file. */
export function dynamicValue({ expression, line }: Placeholder, path: string): Dynamic {
  const refuse = (cause: string, next: string): never => {
    throw new LineError(line, `{{${expression}}} ${cause}.`, next);
  };
  const [, name, rest = ""] = /^\$(env(?=\.)|[\w.]+)\.?\s*(.*)$/s.exec(expression) ?? [];
  switch (name) {
    case "literal": {
      const parsed = parseJson(rest);
      if (parsed.ok && typeof parsed.value === "string") return { text: parsed.value };
      return refuse("holds no JSON string", 'Write it as {{$literal "text"}}.');
    }
    case "guid":
    case "uuid":
    case "random.uuid":
      return { text: randomUUID() };
    case "randomInt":
    case "random.integer": {
      const [least = 0, limit = 1000] = (rest.match(/-?\d{1,14}/g) ?? []).map(Number);
      if (least >= limit) refuse("has an empty range", "Give the lower number first.");
      return { text: String(randomInt(least, limit)) };
    }
    case "timestamp":
      if (rest === "") return { text: String(Math.floor(Date.now() / 1000)) };
      return refuse("has an offset, which is not supported", "Pass the time in with --var.");
    case "isoTimestamp":
      return { text: new Date().toISOString() };
    case "datetime":
      if (rest === "iso8601") return { text: new Date().toISOString() };
      if (rest === "rfc1123") return { text: new Date().toUTCString() };
      return refuse("is not supported", "Use iso8601 or rfc1123, or pass the time in with --var.");
    case "env":
    case "processEnv": {
      const text = Object.hasOwn(process.env, rest) ? process.env[rest] : undefined;
      return { text: text ?? refuse("is not set", `Export ${rest}.`), secret: true };
    }
    case "dotenv": {
      const file = join(dirname(path), ".env");
      const text = existsSync(file) ? readDotenv(file).get(rest) : undefined;
      return { text: text ?? refuse("is not set", `Add ${rest} to ${file}.`), secret: true };
    }
    default:
      return refuse("is not a variable that we know", "Pass the value in with --var.");
  }
}
