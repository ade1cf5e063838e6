import { Argument } from "commander";
import { CHECKS } from "../../checks/index.ts";
import { areaOf } from "../../results/summary.ts";
import { FAULTS } from "../../checks/faults.ts";
import { FREEDOMS } from "../../checks/freedoms.ts";
import { REVISIONS } from "../../spec/revisions.ts";
import type { Definition } from "../command.ts";
import { bashScript } from "../completion/bash.ts";
import { fishScript } from "../completion/fish.ts";
import { levelsOf, type Vocabulary } from "../completion/outline.ts";
import { zshScript } from "../completion/zsh.ts";
import { buildProgram } from "../program.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript };

const vocabulary: Vocabulary = (option, placeholder) => {
  const checks = CHECKS.map(({ id }) => id);
  if (option === "only" || option === "skip") return [...new Set(checks.map(areaOf)), ...checks];
  if (option === "fault") return FAULTS.map(({ name }) => name);
  if (option === "freedom") return FREEDOMS.map(({ name }) => name);
  if (option === "revision") return REVISIONS;
  return option === "" && /^(check|id)\b/.test(placeholder) ? checks : undefined;
};

export const define: Definition = (command, invocation) => {
  command
    .description("Print the completion script for a shell. Its first lines say where it goes.")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action(async (shell: keyof typeof SCRIPTS) => {
      const program = await buildProgram(invocation, () => true);
      process.stdout.write(SCRIPTS[shell](levelsOf(program, vocabulary)));
    });
};
