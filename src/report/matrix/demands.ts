/** Which of a client's shortcomings a given server brings out. */
import { SERVER_HABITS } from "../../engine/judge/habits.ts";
import type { Era } from "../../spec/revisions.ts";
import { at } from "../../wire/json.ts";

/** What a program's reports show of it. */
export interface Traits {
  habits: Set<string>;
  capabilities: unknown[];
  eras: Era[];
}

interface Demand {
  /** What the server does, if it does. It reads on from "The server". */
  made(server: Traits): string | false;
  /** Every session meets it. Otherwise it takes an event: a change, a restart, a later page. */
  always?: boolean;
}

const announces = (list: string): Demand => ({
  made: ({ capabilities }) =>
    capabilities.some((declared) => at(declared, list, "listChanged") === true) &&
    `announces changes to its ${list}`,
});

const uses = (habit: keyof typeof SERVER_HABITS, always = false): Demand => ({
  made: ({ habits }) => habits.has(SERVER_HABITS[habit]) && `uses ${SERVER_HABITS[habit]}`,
  always,
});

const legacyOnly: Demand = {
  made: ({ eras }) => eras.join() === "legacy" && "speaks only the legacy era",
  always: true,
};

/** By the id of the client's check. */
export const DEMANDS = new Map<string, Demand>([
  ["client/tools-list-changed", announces("tools")],
  ["client/prompts-list-changed", announces("prompts")],
  ["client/resources-list-changed", announces("resources")],
  ["client/reads-json-answers", uses("json", true)],
  ["client/reads-sse-answers", uses("sse", true)],
  ["client/skips-sse-comments", uses("comments")],
  ["client/skips-priming-events", uses("priming", true)],
  ["client/cursor-followed", uses("pages")],
  ["client/survives-session-end", uses("sessions")],
  ["client/restarts-after-404", uses("sessions")],
  ["client/falls-back", legacyOnly],
]);
