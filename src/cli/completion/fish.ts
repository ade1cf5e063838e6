import { NAME } from "../../version.ts";
import type { CommandLevel, Value } from "./outline.ts";

const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;

function offer(value: Value): string {
  if (typeof value !== "string") return `-f -a ${quoted(value.join(" "))}`;
  return { file: "-F", folder: "-f -a '(__fish_complete_directories)'", text: "-f" }[value];
}

function linesOf({ path, subcommands, flags, argument }: CommandLevel): string[] {
  const start = `complete -c ${NAME} -n '__mcp_witness_at /${path.join("/")}'`;
  return [
    ...subcommands.map(
      ({ name, description }) => `${start} -f -a ${name} -d ${quoted(description)}`,
    ),
    `${start} ${offer(argument ?? "text")}`,
    ...flags.map(({ names, description, value }) => {
      const spelled = names.map((name) => name.replace(/^--/, "-l ").replace(/^-(\w)$/, "-s $1"));
      return `${start} ${spelled.join(" ")}${value ? ` -r ${offer(value)}` : ""} -d ${quoted(description)}`;
    }),
  ];
}

export function fishScript(levels: CommandLevel[]): string {
  const paths = levels.slice(1).map(({ path }) => `/${path.join("/")}`);
  return `# Completion for fish: ${NAME} completion fish > ~/.config/fish/completions/${NAME}.fish
function __mcp_witness_at
    set -l level ''
    for typed in (commandline -opc)[2..-1]
        test "$typed" = --; and return 1
        contains -- "$level/$typed" ${paths.join(" ")}; and set level "$level/$typed"
    end
    test "$level" = "$argv[1]"; or test "$level/" = "$argv[1]"
end
${levels.flatMap(linesOf).join("\n")}
`;
}
