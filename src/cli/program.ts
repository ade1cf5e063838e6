import { Command } from "commander";
import { NAME, VERSION } from "../version.ts";
import type { Definition, Invocation } from "./command.ts";

const COMMANDS: Record<string, string> = {
  check: "test a server, or every server in a client's config file",
  record: "stand between a client and a server, and write a capture",
  judge: "apply the rules to a capture, a HAR file or pasted HTTP",
  view: "look through a recorded session, in the browser or the terminal",
  settle: "name the side at fault, and write the evidence",
  replay: "run .http fixtures with their .jq assertions",
  diff: "compare two captures or two reports",
  export: "write a capture as HAR",
  probe: "test a client by being its server",
  matrix: "tabulate many reports of clients or servers",
  hosts: "say where a server will work, and what each host sends the model",
  login: "log in to a server, and judge each step of the login",
  logout: "remove a stored login",
  call: "call a tool, retrying only when that is safe",
  watch: "follow resources across broken streams",
  workarounds: "keep each concession to a faulty peer scoped and owned",
  merge: "join the reports of a fleet's shards",
  report: "render a stored report in another format",
  explain: "say what a check means and how to fix it",
  list: "list the checks, or what they cover",
  demo: "the built-in orders server, with faults to switch on",
  spec: "get the documents, so that clauses are quoted",
  completion: "print the completion script for a shell",
};

/** The command line, with the arguments and options of only the commands that `wanted` picks. */
export async function buildProgram(
  invocation: Invocation,
  wanted: (name: string) => boolean,
): Promise<Command> {
  const program = new Command(NAME)
    .description("Does an MCP server or client conform, and when two fail, whose fault is it?")
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary);
    if (!wanted(name)) continue;
    const { define } = (await import(`./commands/${name}.ts`)) as { define: Definition };
    define(command, invocation);
  }
  return program;
}
