/** Which format goes where, from `--format` and `--output`. */
import { accessSync, constants, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { fileError, WitnessError } from "../errors.ts";
import { streamAtomically } from "../files.ts";
import { collect, collectList } from "./values.ts";

export interface DestinationFlags<Format extends string = string> {
  format?: Format[];
  output?: string[];
}

/** Without a path, it is stdout. */
export interface Destination<Format> {
  format: Format;
  path?: string;
}

/** What a file with this ending may hold, the usual one first. */
const ENDINGS: Record<string, string[]> = {
  ".json": ["json", "sarif"],
  ".sarif": ["sarif"],
  ".xml": ["junit"],
  ".md": ["markdown", "agent"],
  ".markdown": ["markdown"],
  ".html": ["html"],
  ".htm": ["html"],
};

export function addDestinationOptions(command: Command, formats: readonly string[]): Command {
  const parse = (value: string, earlier?: string[]) => {
    const given = collectList(value, earlier);
    if (given.every((format) => formats.includes(format))) return given;
    throw new InvalidArgumentError(`Give one of ${formats.join(", ")}.`);
  };
  return command
    .option("--format <name>", `${formats.join(", ")} (default: ${formats[0]})`, parse)
    .option(
      "-o, --output <file>",
      "write a file, in the format that its ending or a NAME= before it says (repeatable)",
      collect,
    );
}

/** A file takes a `--format` that suits it. The format that no file took goes to stdout. */
export function destinationsOf<Format extends string>(
  flags: DestinationFlags<Format>,
  formats: readonly [Format, ...Format[]],
): Destination<Format>[] {
  const asked = flags.format ?? [];
  const free = [...new Set(asked)];
  const take = (format: Format | undefined) => {
    if (format && free.includes(format)) free.splice(free.indexOf(format), 1);
    return format;
  };
  const named = (flags.output ?? []).map((output) => {
    const prefix = formats.find((format) => output.startsWith(`${format}=`));
    if (prefix) return { format: take(prefix), path: output.slice(prefix.length + 1) };
    const ending = /\.sarif\.json$/i.test(output) ? ".sarif" : extname(output).toLowerCase();
    const suited = (ENDINGS[ending] ?? []).flatMap((name) => formats.filter((f) => f === name));
    return { format: take(free.find((f) => suited.includes(f)) ?? suited[0]), path: output };
  });
  const destinations = named.map(({ format, path }): Destination<Format> => {
    const plain = /^-$|\.(txt|log)$/i.test(path) ? formats[0] : undefined;
    const chosen = format ?? take(free[0]) ?? plain;
    if (chosen && path) return { format: chosen, path: path === "-" ? undefined : path };
    throw new WitnessError(
      path ? `The name ${path} does not say which format to write.` : "An --output names no file.",
      `Add --format, or write it as --output json=${path || "FILE"}. The formats: ${formats.join(", ")}.`,
    );
  });
  for (const format of free) destinations.push({ format });
  if (destinations.every(({ path }) => path)) destinations.push({ format: formats[0] });
  const places = destinations.map(({ path }) => (path ? resolve(path) : "stdout"));
  const twice = places.find((place, index) => places.indexOf(place) !== index);
  if (twice === undefined) return destinations;
  throw new WitnessError(`Two formats would go to ${twice}.`, "Give each its own --output.");
}

/** Refuses a path that could not be written, without creating anything. */
export function assertWritable(path: string): void {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() || path.endsWith("/"))
      throw Object.assign(new Error(), { code: "EISDIR" });
    if (found && !found.isFile()) return accessSync(path, constants.W_OK);
    let folder = dirname(resolve(path));
    while (!statSync(folder, { throwIfNoEntry: false })) folder = dirname(folder);
    if (!statSync(folder).isDirectory()) throw Object.assign(new Error(), { code: "ENOTDIR" });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw fileError("write", path, error);
  }
}

/** Refuses to write over a file that the same command reads. */
export function assertApart(
  outputs: readonly string[],
  inputs: readonly (string | undefined)[],
): void {
  const read = new Set(inputs.flatMap((input) => (input ? resolve(input) : [])));
  const clash = outputs.find((path) => read.has(resolve(path)));
  if (clash === undefined) return;
  throw new WitnessError(`${clash} is both read and written.`, "Give --output another file.");
}

export function wantsColor(stream: { isTTY?: boolean }, env = process.env): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR !== undefined) return !["0", "false"].includes(env.FORCE_COLOR);
  return stream.isTTY === true && env.TERM !== "dumb";
}

async function print(pieces: Iterable<string>): Promise<void> {
  for (const piece of pieces) await new Promise((written) => process.stdout.write(piece, written));
}

/** One file that cannot be written costs none of the others. */
export async function writeAll<Format>(
  destinations: readonly Destination<Format>[],
  render: (format: Format, color: boolean) => Promise<string | Iterable<string>>,
): Promise<void> {
  const errors: unknown[] = [];
  for (const { format, path } of destinations) {
    const text = await render(format, path === undefined && wantsColor(process.stdout));
    const pieces = typeof text === "string" ? [text] : text;
    try {
      if (path) await streamAtomically(path, pieces);
      else await print(pieces);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
