/** Fills in a server's forms for `call`: from `--answer`, or by asking at the terminal. */
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Elicit, Form, FormAnswer } from "../client/call/forms.ts";
import { WitnessError } from "../errors.ts";
import { printable } from "../printable.ts";
import { LATEST } from "../spec/revisions.ts";
import { arrayAt, at, brief, isObject, objectAt, parseJson, stringAt } from "../wire/json.ts";
import type { Json } from "../wire/json.ts";

export interface Terminal {
  input: Readable;
  output: Writable;
}

export function givenAnswer(text: string): FormAnswer {
  if (text === "decline" || text === "cancel") return { action: text };
  const parsed = parseJson(text);
  if (parsed.ok && isObject(parsed.value)) return { action: "accept", content: parsed.value };
  throw new WitnessError(
    `--answer is not a JSON object: ${parsed.ok ? "it is another kind of value" : parsed.detail}.`,
    `Write it as --answer '{"name": "value"}' or --answer @FILE, or give "decline" or "cancel".`,
  );
}

const fieldsOf = ({ requestedSchema }: Form) =>
  Object.entries(objectAt(requestedSchema, "properties") ?? {});

/** Why a value does not fit, if it does not. */
async function misfit(value: Json, schema: Json | undefined): Promise<string | undefined> {
  const { conformance } = await import("../json-schema/conformance.ts");
  const fit = conformance(value, objectAt(schema) ?? {}, LATEST.modern);
  return fit.kind === "misfit" ? `${fit.path.join(".") || "it"} ${fit.problem}` : undefined;
}

/** Undefined when there is neither an answer nor a person to give one. */
export function formFiller(
  given: FormAnswer | undefined,
  signal: AbortSignal,
  terminal: Terminal | undefined = process.stdin.isTTY && process.stderr.isTTY
    ? { input: process.stdin, output: process.stderr }
    : undefined,
): Elicit | undefined {
  if (!given && !terminal) return undefined;
  return async (form) => {
    if (given && given.action !== "accept") return given;
    if (given) {
      // One object serves every form of a call, and a server gets only what it asks for.
      const content = Object.fromEntries(
        fieldsOf(form).flatMap(([name, field]) => {
          const value = at(given.content, name) ?? at(field, "default");
          return value === undefined ? [] : [[name, value]];
        }),
      );
      const flaw = await misfit(content, form.requestedSchema);
      if (!flaw) return { action: "accept", content };
      console.error(printable(`--answer does not fit the form ${brief(form.message)}: ${flaw}.`));
    }
    return terminal && askPerson(form, terminal, signal);
  };
}

function choicesOf(field: Json | undefined): Json[] {
  const holder = at(field, "items") ?? field;
  const titled = [...arrayAt(holder, "oneOf"), ...arrayAt(holder, "anyOf")];
  return [...arrayAt(holder, "enum"), ...titled.map((one) => at(one, "const") ?? null)];
}

function promptFor(name: string, field: Json | undefined, required: boolean): string {
  const type = stringAt(field, "type");
  const usual = at(field, "default");
  const hints = [
    stringAt(field, "description"),
    type === "boolean"
      ? "yes or no"
      : choicesOf(field)
          .map((one) => brief(one))
          .join(", "),
    type === "array" && "separated by commas",
    usual === undefined ? !required && "optional" : `default ${brief(usual)}`,
  ].filter(Boolean);
  return `${stringAt(field, "title") ?? name}${hints.length > 0 ? ` (${hints.join("; ")})` : ""}: `;
}

/** What cannot be read as its type stays text, and so does not fit. */
function valueOf(text: string, field: Json | undefined): Json {
  const type = at(field, "type");
  if (type === "array") return text.split(",").map((item) => item.trim());
  if (type === "boolean" && /^(y|yes|true|n|no|false)$/i.test(text)) return /^[yt]/i.test(text);
  const isNumber = (type === "number" || type === "integer") && Number.isFinite(Number(text));
  return isNumber ? Number(text) : text;
}

async function askPerson(form: Form, terminal: Terminal, signal: AbortSignal): Promise<FormAnswer> {
  const lines = createInterface({ ...terminal, signal });
  const typed = lines[Symbol.asyncIterator]();
  const say = (text: string) => terminal.output.write(`${printable(text)}\n`);
  /** Undefined at the end of the input, which Ctrl-C and Ctrl-D bring about too. */
  async function ask(prompt: string): Promise<string | undefined> {
    lines.setPrompt(printable(prompt));
    lines.prompt();
    const line = await typed.next();
    return line.done ? undefined : line.value.trim();
  }
  try {
    say(`The server asks: ${form.message}`);
    const consent = await ask("Answer it? (yes or no; default yes): ");
    if (consent === undefined) return { action: "cancel" };
    if (!/^(y|yes|)$/i.test(consent)) return { action: "decline" };
    const content: [string, Json][] = [];
    for (const [name, field] of fieldsOf(form)) {
      const required = arrayAt(form.requestedSchema, "required").includes(name);
      for (;;) {
        const text = await ask(promptFor(name, field, required));
        if (text === undefined) return { action: "cancel" };
        const value = text === "" ? at(field, "default") : valueOf(text, field);
        const flaw =
          value === undefined ? required && "it is required" : await misfit(value, field);
        if (!flaw && value !== undefined) content.push([name, value]);
        if (!flaw) break;
        say(`That does not fit: ${flaw}.`);
      }
    }
    return { action: "accept", content: Object.fromEntries(content) };
  } finally {
    lines.close();
  }
}
