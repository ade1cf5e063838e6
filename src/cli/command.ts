import type { Command } from "commander";
import { ENDING_SIGNALS } from "../client/signals.ts";

export interface Invocation {
  /** The words after `--`: a server's command line. Undefined when there is no `--`. */
  afterDashes: string[] | undefined;
  /** Sets the exit code. */
  exit(code: number): void;
}

/** What a file in `commands/` exports as `define`: it adds arguments, options and the action. */
export type Definition = (command: Command, invocation: Invocation) => void;

/** Aborts on the first signal that would end us, so that a command can finish its files. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ENDING_SIGNALS) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(130);
      controller.abort();
    });
  }
  return controller.signal;
}

/** For long work. Left alone, V8 lets the heap grow to four times what is in use before it collects. */
export async function keepHeapSmall(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
}
