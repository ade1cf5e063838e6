import { word } from "../../script/shell/words.ts";
import { NAME } from "../../version.ts";
import type { CommandLevel, Value } from "./outline.ts";

function offer(value: Value | undefined): string {
  if (value === undefined || value === "text") return ":";
  if (typeof value !== "string") return `_mcp_witness_words ${word(value.join(" "))}`;
  return `_mcp_witness_paths ${value === "file" ? "-f" : "-d"}`;
}

function branch({ path, subcommands, flags, argument }: CommandLevel): string {
  const values = flags.flatMap(({ names, value }) =>
    value ? [`        ${names.join("|")}) ${offer(value)}; return ;;`] : [],
  );
  const words = subcommands.length > 0 ? subcommands.map(({ name }) => name) : argument;
  return [
    `    ${word(["", ...path].join("/") || "/")})`,
    ...(values.length > 0 ? ["      case $previous in", ...values, "      esac"] : []),
    `      if [[ $current == -* ]]; then ${offer(flags.flatMap(({ names }) => names))}`,
    `      else ${offer(words)}; fi ;;`,
  ].join("\n");
}

export function bashScript(levels: CommandLevel[]): string {
  const paths = levels.slice(1).map(({ path }) => `/${path.join("/")}`);
  return `# Completion for bash. In ~/.bashrc: eval "$(${NAME} completion bash)"
_mcp_witness_words() { COMPREPLY=($(compgen -W "$1" -- "$current")); }
_mcp_witness_paths() {
  local found
  compopt -o filenames 2>/dev/null
  while IFS= read -r found; do COMPREPLY+=("$found"); done < <(compgen "$1" -- "$current")
}
_mcp_witness() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]} level= at
  COMPREPLY=()
  # bash splits --flag=value into three words.
  if [[ $current == = ]]; then current=
  elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  for ((at = 1; at < COMP_CWORD; at++)); do
    if [[ \${COMP_WORDS[at]} == -- ]]; then
      if ((at == COMP_CWORD - 1)); then _mcp_witness_paths -c; else _mcp_witness_paths -f; fi
      return
    fi
    case $level/\${COMP_WORDS[at]} in
      ${paths.join("|")}) level=$level/\${COMP_WORDS[at]} ;;
    esac
  done
  case \${level:-/} in
${levels.map(branch).join("\n")}
  esac
}
complete -F _mcp_witness ${NAME}
`;
}
