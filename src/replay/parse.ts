/** Reads the `.http` dialect of REST Client and the JetBrains editors. */
import { dirname, resolve } from "node:path";
import { WitnessError } from "../errors.ts";
import { readText } from "../files.ts";
import { isToken } from "../wire/headers.ts";
import { applyDirective, type RequestSettings } from "./directives.ts";
import {
  LineError,
  locating,
  template,
  type HttpFile,
  type FileRequest,
  type Template,
} from "./http-file.ts";
import { readScript } from "./scripts.ts";

interface Line {
  text: string;
  number: number;
}

const COMMENT = /^\s*(#|\/\/)/;
const DIRECTIVE = /^\s*(?:#+|\/\/+)\s*@([a-z][\w-]*)(?:\s*=|\s|$)(.*)$/s;
const VARIABLE = /^\s*@([^\s=]+)\s*=(.*)$/s;
const PLACEHOLDERS = /\{\{[^{}]+\}\}/g;
const METHODS = /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/i;
const OTHER_LANGUAGES = /^(curl|WEBSOCKET|GRPC|GRAPHQL|run|import)\s/;
/** A handler of the answer, or a file to save it in or compare it with. */
const AFTER_BODY = /^(>\s*\{%|>\s+\S|>>!?\s|<>\s)/;

/** `path` names the file in messages, and is where the files that it includes are looked for. */
export function parseHttpFile(text: string, path: string): HttpFile {
  const file: HttpFile = { path, about: {}, variables: [], steps: [], warnings: [] };
  locating(path, () => {
    let carried: RequestSettings = {};
    for (const { title, lines } of blocksOf(text)) {
      carried = new BlockReader(file, lines, carried).read(title);
    }
  });
  if (file.steps.length > 0) return file;
  throw new WitnessError(
    `${path} holds no request.`,
    "Begin one with a line such as: POST http://localhost:3000/mcp",
  );
}

function blocksOf(text: string): { title: string; lines: Line[] }[] {
  const blocks = [{ title: "", lines: [] as Line[] }];
  text.split(/\r\n|\r|\n/).forEach((line, index) => {
    const title = /^\s*#{3,}(.*)$/s.exec(line)?.[1];
    if (title === undefined) blocks.at(-1)?.lines.push({ text: line, number: index + 1 });
    else blocks.push({ title: title.trim(), lines: [] });
  });
  return blocks;
}

/** Reads what stands between two `###` lines: one request at most. */
class BlockReader {
  #at = 0;

  constructor(
    private readonly file: HttpFile,
    private readonly lines: Line[],
    private readonly settings: RequestSettings,
  ) {}

  /** Returns the settings that found no request here, such as a pause in a block of its own. */
  read(title: string): RequestSettings {
    this.#asides(true);
    const first = this.#next();
    if (!first) return this.settings;
    const start = this.#requestLine(first);
    const headers = this.#headers();
    const body = this.#body();
    this.settings.name ??= title || undefined;
    this.#afterBody();
    this.file.steps.push({ ...this.settings, ...start, headers, body });
    return {};
  }

  #peek(): Line | undefined {
    return this.lines[this.#at];
  }

  #next(): Line | undefined {
    return this.lines[this.#at++];
  }

  #warn({ number }: Line, message: string): void {
    this.file.warnings.push(`${this.file.path}:${number}: ${message}`);
  }

  /** Takes blank lines, comments and variables, and before a request its scripts too. */
  #asides(beforeRequest: boolean): void {
    for (let line = this.#peek(); line; line = this.#peek()) {
      const [, name, value = ""] = VARIABLE.exec(line.text) ?? [];
      if (beforeRequest && /^<\s/.test(line.text)) {
        this.#script(line);
        continue;
      }
      if (name !== undefined) this.#define(name, template(value.trim(), line.number), line);
      else if (COMMENT.test(line.text)) this.#comment(line);
      else if (line.text.trim() !== "") return;
      this.#at++;
    }
  }

  #define(name: string, value: Template, { number }: Line): void {
    this.file.variables.push({ name, value, line: number });
  }

  #comment(line: Line): void {
    const [, name, value = ""] = DIRECTIVE.exec(line.text) ?? [];
    if (name === undefined) return;
    if (!applyDirective(name, value.trim(), line.number, this.settings, this.file.about)) {
      this.#warn(line, `@${name} is no directive that we know, so it is a comment.`);
    }
  }

  #requestLine({ text, number }: Line): Pick<FileRequest, "line" | "method" | "url"> {
    let whole = text.trim();
    while (/^(\s*[?&]|\s+\/(?!\/))/.test(this.#peek()?.text ?? "")) {
      whole += this.#next()?.text.trim();
    }
    const other = OTHER_LANGUAGES.exec(whole)?.[1];
    if (other) {
      throw new LineError(
        number,
        `"${other}" lines are not supported.`,
        "Write the request as a method and a URL, its headers, a blank line and the body.",
      );
    }
    const [, method = "GET", url = ""] =
      /^(?:([A-Za-z][\w-]*|\{\{[^{}]+\}\})\s+)?(.*)$/s.exec(whole.replace(/\sHTTP\/[\d.]+$/, "")) ??
      [];
    const known = METHODS.test(method) || !/^[A-Za-z]*[a-z]/.test(method);
    if (!known || !/^(https?:\/\/|\{\{|\/|localhost\b|\[[\d:a-f]+\]|[\w-]+[.:]\w)/i.test(url)) {
      throw new LineError(
        number,
        "This line is neither a request nor a comment.",
        "A request begins with a method and a URL, a comment with # and a variable with @name =.",
      );
    }
    const spelled = METHODS.test(method) ? method.toUpperCase() : method;
    return { line: number, method: template(spelled, number), url: template(url.trim(), number) };
  }

  #headers(): FileRequest["headers"] {
    const headers: FileRequest["headers"] = [];
    for (let line = this.#peek(); line?.text.trim(); line = this.#peek()) {
      if (AFTER_BODY.test(line.text)) break;
      this.#at++;
      if (COMMENT.test(line.text)) this.#comment(line);
      else headers.push(headerOf(line));
    }
    return headers;
  }

  #body(): Template | undefined {
    const rest = this.lines.slice(this.#at);
    const handler = rest.findIndex(({ text }) => AFTER_BODY.test(text));
    const isContent = ({ text }: Line) =>
      text.trim() && !COMMENT.test(text) && !VARIABLE.test(text);
    const section = handler === -1 ? rest : rest.slice(0, handler);
    const last = section.findLastIndex(isContent);
    if (last === -1) return undefined;
    this.#at += last + 1;
    // Both editors leave comment lines out of a body.
    const content = section
      .slice(section.findIndex(isContent), last + 1)
      .filter(({ text }) => !COMMENT.test(text));
    return content.flatMap((line, index) => {
      const text = index === content.length - 1 ? line.text.trimEnd() : line.text;
      const parts = this.#included(line) ?? template(text, line.number);
      return index === 0 ? parts : ["\n", ...parts];
    });
  }

  #included({ text, number }: Line): Template | undefined {
    const [, withVariables, name] = /^<(@)?\s+(\S.*)$/.exec(text.trimEnd()) ?? [];
    if (name === undefined) return undefined;
    try {
      const content = readText(resolve(dirname(this.file.path), name));
      if (!withVariables) return [content];
      return template(content, number).map((part) =>
        typeof part === "string" ? part : { ...part, line: number },
      );
    } catch (error) {
      if (error instanceof WitnessError) throw new LineError(number, error.message, error.next);
      throw error;
    }
  }

  #afterBody(): void {
    for (this.#asides(false); this.#peek(); this.#asides(false)) {
      const line = this.#peek() as Line;
      if (!AFTER_BODY.test(line.text)) {
        throw new LineError(
          line.number,
          "This line follows the end of a request.",
          "Put a line of ### before the next request.",
        );
      }
      if (/^>[\s{]/.test(line.text)) this.#script(line);
      else this.#at++;
    }
  }

  #script(first: Line): void {
    const inline = /^[<>]\s*\{%/.test(first.text);
    const end = this.lines.findIndex(({ text }, at) => at >= this.#at && text.includes("%}"));
    if (inline && end === -1) {
      throw new LineError(first.number, "This script never ends.", "Close it with %}.");
    }
    const taken = this.lines.slice(this.#at, inline ? end + 1 : this.#at + 1);
    this.#at += taken.length;
    const text = taken.map((line) => line.text).join("\n");
    const code = inline ? text.slice(text.indexOf("{%") + 2, text.lastIndexOf("%}")) : text;
    const { sets, unread } = readScript(code, `#${this.file.steps.length + 1}`, first.number);
    for (const { name, value } of sets) this.#define(name, value, first);
    if (unread) this.#warn(first, "Scripts are not run. Put assertions in the .jq file.");
  }
}

function headerOf({ text, number }: Line): [Template, Template] {
  const [, name = "", value = ""] = /^((?:\{\{[^{}]+\}\}|[^:{])*):(.*)$/s.exec(text) ?? [];
  if (isToken(name.trim().replace(PLACEHOLDERS, "x")) && !value.startsWith("//")) {
    return [template(name.trim(), number), template(value.trim(), number)];
  }
  if (/^\s*[[{](?!\{\w)/.test(text)) {
    throw new LineError(
      number,
      "The body begins among the headers.",
      "Put a blank line before it.",
    );
  }
  throw new LineError(
    number,
    "This line is not a header.",
    'Write it as "Name: value". A blank line goes before a body, and ### before another request.',
  );
}
