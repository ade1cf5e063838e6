/** Tells the user which tools `check` did not call, and how to include them. */
import { brief } from "../wire/json.ts";

const REASONS = {
  "no-calls": ["Left out because of --no-calls", "Run without it to include them."],
  "may-write": [
    "Not marked read-only",
    "If a call does no harm, include one with --allow-tool NAME.",
  ],
  changed: [
    "No longer listed as read-only after the tools changed",
    "If a call does no harm, include one with --allow-tool NAME.",
  ],
  "no-arguments": ["We could not make up arguments for", "Give them with --tool-args."],
  "too-many": ["Past the number that we call unasked", "Include one with --allow-tool NAME."],
  unneeded: ["Not needed by the checks that ran", "A full run calls more."],
} as const;

export type ReasonLeftOut = keyof typeof REASONS;

export function someNames(names: string[], most: number): string {
  const shown = names.slice(0, most).map((name) => brief(name));
  return shown.join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** `leftOut` holds the tools that got no call, and `called` counts the others. */
export function leftOutNote(leftOut: Map<string, ReasonLeftOut>, called: number): string[] {
  if (leftOut.size === 0) return [];
  const parts = Object.entries(REASONS).flatMap(([reason, [why, how]]) => {
    const names = [...leftOut].filter(([, its]) => its === reason).map(([name]) => name);
    return names.length > 0 ? `${why}: ${someNames(names, 20)}. ${how}` : [];
  });
  const all = called + leftOut.size;
  const tools = all === 1 ? "tool" : "tools";
  return [[`We called ${called} of the server's ${all} ${tools}.`, ...parts].join(" ")];
}
