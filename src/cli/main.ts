import { CommanderError } from "commander";
import { codeOf, EXIT, messageOf, WitnessError } from "../errors.ts";
import { printable } from "../printable.ts";
import { buildProgram } from "./program.ts";

function complain(cause: string, next: string): void {
  process.stderr.write(`error: ${printable(cause)}\n${printable(next)}\n`);
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (error instanceof WitnessError) {
    complain(error.message, error.next);
    return error.exitCode;
  }
  if (process.env.MCP_WITNESS_DEBUG) console.error(error);
  complain(
    `mcp-witness itself failed: ${messageOf(error)}`,
    "This is our bug. Set MCP_WITNESS_DEBUG=1 for the details, and please report it.",
  );
  return EXIT.noVerdict;
}

// Node's own exit code for a crash is 1, which would read as a broken MUST.
process.on("uncaughtException", (error) => process.exit(exitCodeFor(error)));
// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
}

const words = process.argv.slice(2);
const dashes = words.indexOf("--");
const ours = dashes === -1 ? words : words.slice(0, dashes);
const named = ours[0] === "help" ? ours[1] : ours[0];

try {
  const program = await buildProgram(
    {
      afterDashes: dashes === -1 ? undefined : words.slice(dashes + 1),
      exit: (code) => (process.exitCode = code),
    },
    (name) => name === named,
  );
  await program.parseAsync(ours, { from: "user" });
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
