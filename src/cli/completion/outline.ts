/** What a shell needs to know of the command line, read from the commands' own definitions. */
import type { Command, Option } from "commander";

/** What may be typed in a place: one of some words, a path, or something we cannot guess. */
export type Value = readonly string[] | "file" | "folder" | "text";

export interface Flag {
  names: string[];
  description: string;
  value?: Value;
}

export interface CommandLevel {
  /** The words that lead here, such as `["demo", "serve"]`. */
  path: string[];
  subcommands: { name: string; description: string }[];
  flags: Flag[];
  argument?: Value;
}

/** Words for the placeholders that stand for a known set, such as `<check>`. */
export type Vocabulary = (option: string, placeholder: string) => readonly string[] | undefined;

export function levelsOf(command: Command, words: Vocabulary, path: string[] = []): CommandLevel[] {
  const help = command.createHelp();
  const children = help
    .visibleCommands(command)
    .filter((child) => command.commands.includes(child));
  const [argument] = command.registeredArguments;
  const level: CommandLevel = {
    path,
    subcommands: children.map((child) => ({
      name: child.name(),
      description: firstLine(child.summary() || child.description()),
    })),
    flags: help.visibleOptions(command).map((option) => flagOf(option, words)),
    argument:
      argument && (argument.argChoices ?? words("", argument.name()) ?? guess(argument.name())),
  };
  return [level, ...children.flatMap((child) => levelsOf(child, words, [...path, child.name()]))];
}

function flagOf(option: Option, words: Vocabulary): Flag {
  const { short, long, description, flags, argChoices } = option;
  const placeholder = /[<[](.*?)(\.{3})?[>\]]$/.exec(flags)?.[1];
  // An option that takes a list cannot use commander's choices, and names them in its description.
  const listed = /^([\w-]+(?:, [\w-]+)+) \(default/.exec(description)?.[1]?.split(", ");
  return {
    names: [short, long].filter((name) => name !== undefined),
    description: firstLine(description),
    value:
      placeholder === undefined
        ? undefined
        : (argChoices ?? listed ?? words(option.name(), placeholder) ?? guess(placeholder)),
  };
}

function guess(placeholder: string): Value {
  if (/^(dir|folder)$/.test(placeholder)) return "folder";
  return /file|path|report|capture|bundle|^[ab]$/.test(placeholder) ? "file" : "text";
}

const firstLine = (text: string) => text.split("\n")[0] ?? "";
