import type { CheckOptions } from "./options.ts";

/** The options that decide what a run tries, as the command line spells them. */
export function flagsOf(options: CheckOptions): string[] {
  const valued = (flag: string, values: (string | number | undefined)[] = []) =>
    values.flatMap((value) => (value === undefined ? [] : [flag, String(value)]));
  const toolArgs = Object.entries(options.toolArgs ?? {});
  return [
    ...valued("--revision", [options.revision]),
    ...(options.quick ? ["--quick"] : []),
    ...valued("--repeat", [options.repeat]),
    ...valued("--rate", [options.rate && `${options.rate.requests}/${options.rate.seconds}`]),
    ...(options.calls === false ? ["--no-calls"] : []),
    ...valued("--allow-tool", options.allowTools),
    ...valued(
      "--tool-args",
      toolArgs.map(([name, args]) => `${name}=${JSON.stringify(args)}`),
    ),
    ...valued("--allowed-origin", options.allowedOrigins),
    ...valued("--burst", [options.burst]),
    ...valued("--explore", [options.explore]),
    ...valued("--seed", [options.seed]),
    ...(options.streams ? ["--streams"] : []),
    ...valued("--idle", [options.idleMs && options.idleMs / 1000]),
    ...valued("--direct", [options.direct]),
  ];
}
