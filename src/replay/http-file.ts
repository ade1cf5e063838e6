/** What a `.http` file says, before any variable has a value. */
import { WitnessError } from "../errors.ts";

/** What stood between `{{` and `}}`. */
export interface Placeholder {
  expression: string;
  line: number;
}

export type Template = (string | Placeholder)[];

export interface Variable {
  name: string;
  value: Template;
  line: number;
}

export interface FileRequest {
  /** The line of the request itself. */
  line: number;
  name?: string;
  method: Template;
  url: Template;
  headers: [name: Template, value: Template][];
  body?: Template;
  pauseMs?: number;
  timeoutMs?: number;
  /** Later steps run while this one's answer is still arriving. */
  open?: boolean;
  /** We hang up after this many events. */
  closeAfter?: number;
  /** The user's own headers stay off this request. */
  anonymous?: boolean;
  /** Over stdio, no newline follows the body. */
  noNewline?: boolean;
  /** Over stdio, the server's input is closed after the answer. */
  closeInput?: boolean;
}

/** The directives that describe the whole fixture. */
export interface About {
  format?: number;
  check?: string;
  revision?: string;
  clause?: { level: "MUST" | "SHOULD" | "MAY"; url: string; document: string };
  /** The clause in a few words. */
  summary?: string;
  party?: "server" | "intermediary";
  severity?: "fail" | "warn" | "advisory";
  transport?: "http" | "stdio";
}

export interface HttpFile {
  path: string;
  about: About;
  variables: Variable[];
  steps: FileRequest[];
  /** What we read past, each with its line. */
  warnings: string[];
}

/** A mistake on one line. `locating` adds the file. */
export class LineError extends Error {
  constructor(
    readonly line: number,
    message: string,
    readonly next: string,
  ) {
    super(message);
  }
}

export function located(path: string, error: unknown): unknown {
  if (!(error instanceof LineError)) return error;
  return new WitnessError(`${path}:${error.line}: ${error.message}`, error.next);
}

export function locating<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw located(path, error);
  }
}

/** `text` starts on `line`, and may run over several. */
export function template(text: string, line: number): Template {
  const parts = text.split(/\{\{([^{}\n]+)\}\}/);
  let here = line;
  return parts.flatMap((part, index): Template => {
    if (index % 2 === 1) return [{ expression: part.trim(), line: here }];
    here += part.split("\n").length - 1;
    return part === "" ? [] : [part];
  });
}

/** A template as it was written, for comparing two and for messages. */
export function sourceOf(parts: Template): string {
  return parts.map((part) => (typeof part === "string" ? part : `{{${part.expression}}}`)).join("");
}
