/** Tool uses and their results in the messages of a sampling request. */
import type { Clause } from "../../spec/clause.ts";
import { arrayAt, at, brief, type Json, type JsonObject } from "../../wire/json.ts";
import { samplingClauses } from "./clauses.ts";

/** The content of a message or a result, which is one block or several. */
export function blocksOf(message: Json | undefined, type?: string): Json[] {
  const blocks = [at(message, "content") ?? []].flat();
  return type ? blocks.filter((block) => at(block, "type") === type) : blocks;
}

export interface Imbalance {
  index: number;
  /** Follows "Message N". */
  problem: string;
  clause: Clause;
}

/** Undefined for a conversation without tools, and false for one that is in order. */
export function imbalanceIn(params: JsonObject): Imbalance | false | undefined {
  const messages = arrayAt(params, "messages");
  const { resultsAlone, usesAnswered } = samplingClauses;
  let awaited = new Set<Json | undefined>();
  let outcome: false | undefined;
  for (const [index, message] of [...messages, undefined].entries()) {
    const results = blocksOf(message, "tool_result");
    if (results.length > 0 && results.length < blocksOf(message).length) {
      return { index, problem: "mixes tool results with other content", clause: resultsAlone };
    }
    const answered = new Set(results.map((result) => at(result, "toolUseId")));
    for (const id of answered) {
      const problem = `has a result for ${brief(id)}, which the message before it does not ask for`;
      if (!awaited.has(id)) return { index, problem, clause: usesAnswered };
    }
    for (const id of awaited) {
      if (answered.has(id) && at(message, "role") === "user") continue;
      const problem = `has the tool use ${brief(id)}, and no user message with its result follows`;
      return { index: index - 1, problem, clause: usesAnswered };
    }
    awaited = new Set(blocksOf(message, "tool_use").map((use) => at(use, "id")));
    if (awaited.size > 0) outcome = false;
  }
  return outcome;
}
