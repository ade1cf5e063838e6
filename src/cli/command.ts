import type { Command } from "commander";

export interface Invocation {
  /** The words after `--`: a server's command line. Undefined when there is no `--`. */
  afterDashes: string[] | undefined;
  /** Sets the exit code. */
  exit(code: number): void;
}

/** What a file in `commands/` exports as `define`: it adds arguments, options and the action. */
export type Definition = (command: Command, invocation: Invocation) => void;

/** Aborts on the first SIGINT or SIGTERM, so that a command can finish its files. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(130);
      controller.abort();
    });
  }
  return controller.signal;
}
