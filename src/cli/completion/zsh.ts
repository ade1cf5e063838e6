import { word } from "../../script/shell/words.ts";
import { NAME } from "../../version.ts";
import type { CommandLevel, Value } from "./outline.ts";

const functionOf = (path: string[]) => ["_mcp_witness", ...path].join("_").replaceAll("-", "_");

function action(value: Value): string {
  if (typeof value !== "string") return `(${value.join(" ")})`;
  return { file: "_files", folder: "_files -/", text: " " }[value];
}

function definition({ path, subcommands, flags, argument }: CommandLevel): string {
  const specs = flags.flatMap(({ names, description, value }) =>
    names.map((name) => {
      const joined = value && (name.startsWith("--") ? "=" : "+");
      const told = description.replace(/[[\]:\\]/g, "\\$&");
      return `*${name}${joined ?? ""}[${told}]${value ? `:value:${action(value)}` : ""}`;
    }),
  );
  if (subcommands.length > 0) specs.push("1: :->command", "*:: :->rest");
  // An argument with only a message to show would keep zsh from inserting an option.
  else if (argument) specs.push(`*: :${argument === "text" ? "()" : action(argument)}`);
  // Options after a subcommand are that subcommand's.
  const own = subcommands.length > 0 ? "-A '-*' " : "";
  const body = [`_arguments -C ${own}${specs.map((spec) => `\\\n    ${word(spec)}`).join(" ")}`];
  if (subcommands.length > 0) {
    const described = subcommands.map(({ name, description }) => word(`${name}:${description}`));
    body.push(
      `local -a offered=(\n    ${described.join("\n    ")}\n  )`,
      "case $state:$words[1] in",
      "  command:*) _describe command offered ;;",
      ...subcommands.map(({ name }) => `  rest:${name}) ${functionOf([...path, name])} ;;`),
      "esac",
    );
  }
  const locals = "local curcontext=$curcontext state state_descr line; local -A opt_args";
  return `${functionOf(path)}() {\n  ${[locals, ...body].join("\n  ")}\n}`;
}

export function zshScript(levels: CommandLevel[]): string {
  return `#compdef ${NAME}
# Completion for zsh. In ~/.zshrc, after compinit: eval "$(${NAME} completion zsh)"
${levels.map(definition).join("\n")}
_${NAME}() {
  local dashes=\${words[(ie)--]}
  if ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
  else
    _mcp_witness
  fi
}
# The first is for a file in fpath, and the second for eval.
if [[ $funcstack[1] == _${NAME} ]]; then _${NAME} "$@"; else compdef _${NAME} ${NAME}; fi
`;
}
