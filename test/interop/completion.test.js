// Each script in its own shell, asked what it offers for a line.
import { describe, expect, test } from "vitest";
import { folderOf } from "../replay/support.js";
import { run, witness } from "../support/command.js";

// zsh completes only in a line editor, so a second zsh types into one and reads the line back.
const ZSH_INNER = `autoload -Uz compinit && compinit -u -D && source ./script
show() { print -r -- \${\${(z)BUFFER}[-1]} >offered; BUFFER= }; zle -N show; bindkey '^T' show`;
const ZSH = `zmodload zsh/zpty && zpty shell zsh -f -i
zpty -w shell 'source ./inner; print REA""DY'; zpty -r shell seen '*READY*'
zpty -wn shell "$1"$'\\t\\C-t'; zpty -w shell 'print DO""NE'; zpty -r shell seen '*DONE*'
zpty -d shell; cat offered`;

const ASK = {
  bash: (line) => [
    "-c",
    'source ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mcp_witness; printf "%s\\n" "${COMPREPLY[@]}"',
    "bash",
    ...line.split(" "),
  ],
  zsh: (line) => ["-f", "-c", ZSH, "zsh", line],
  fish: (line) => ["--no-config", "-c", "source ./script; complete -C $argv[1]", line],
};

describe.each(Object.keys(ASK))("%s", (shell) => {
  let script;
  test.each([
    ["repl", "replay"],
    ["workarounds a", "add"],
    ["workarounds add --dec", "--decline"],
    ["check --quick --sha", "--shard"],
    ["check --format ju", "junit"],
    ["check --revision 2026", "2026-07-28"],
    ["demo serve --fault http/header-name-ca", "http/header-name-case"],
    ["explain http/header-name-ca", "http/header-name-case"],
    ["judge my-c", "my-capture.jsonl"],
    ["check --config my-c", "my-capture.jsonl"],
  ])("%s", async (typed, expected) => {
    script ??= (await witness(["completion", shell])).stdout;
    const cwd = folderOf({ script, inner: ZSH_INNER, "my-capture.jsonl": "" });
    const { stdout, stderr } = await run(shell, ASK[shell](`mcp-witness ${typed}`), {
      cwd,
      env: { HOME: cwd, TERM: "xterm" },
    });
    const offered = stdout.split("\n").flatMap((line) => line.split(/[\t=]/)[0] || []);
    expect([[...new Set(offered)].sort(), stderr]).toEqual([[expected], ""]);
  });
});
