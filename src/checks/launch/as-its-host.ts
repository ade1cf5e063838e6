/** "It works in my terminal." `check --config` rules on these, since only a config names a host. */
import type { Check } from "../../engine/check.ts";
import { launchClauses } from "./clauses.ts";

const common = {
  party: "server",
  clause: launchClauses.byTheClient,
  transports: ["stdio"],
} as const;

export const launchChecks = {
  commandFound: {
    ...common,
    id: "launch/command-found",
    title: "The command is on its host's PATH",
    headline: "The host cannot find a program that the terminal finds",
    fix: "Give the command's full path in the entry, or set PATH among the entry's variables.",
  },
  variables: {
    ...common,
    id: "launch/variables",
    title: "The command starts with its host's variables",
    headline: "The command needs a variable that only the terminal gives it",
    fix: "Set the variable in the entry, or write its value out.",
  },
  workingFolder: {
    ...common,
    id: "launch/working-folder",
    title: "The command starts in its host's folder",
    headline: "The command starts only in the terminal's folder",
    fix: "Use absolute paths in the entry, and have the server find its own files from its own location.",
  },
  startUpTime: {
    ...common,
    id: "launch/start-up-time",
    title: "The command starts within its host's limit",
    headline: "The command starts too slowly for its host",
    fix: "Install the package beforehand, so that starting it downloads nothing, or raise the host's limit.",
  },
} satisfies Record<string, Check>;
