/** Sampling and roots, as the server uses them. */
import type { Rule } from "../../engine/rule.ts";
import { conformance } from "../../json-schema/conformance.ts";
import { arrayAt, at, brief, formatPath, objectAt } from "../../wire/json.ts";
import { declares } from "../common/features.ts";
import { eachAsk, offersTools, SAMPLING } from "../common/input-requests.ts";
import { pointAt } from "../common/json-evidence.ts";
import { samplingClauses } from "./clauses.ts";
import { blocksOf, imbalanceIn } from "./conversation.ts";

export const samplingTools: Rule = {
  id: "sampling/tools-declared",
  title: "Sampling offers tools only if declared",
  headline: "Sampling offers tools that the client did not declare",
  party: "server",
  clause: samplingClauses.toolsDeclared,
  fix: "Leave out tools and toolChoice unless the client declares sampling.tools.",
  watch: eachAsk(SAMPLING, ({ params, path, capabilities }, event) => {
    if (!offersTools(params) || !capabilities || !declares(capabilities, "sampling"))
      return undefined;
    return (
      !declares(capabilities, "sampling", "tools") && {
        ...pointAt(event, [...path, params.tools === undefined ? "toolChoice" : "tools"]),
        message:
          "The server offered tools in sampling to a client that did not declare sampling.tools.",
      }
    );
  }),
};

export const samplingContext: Rule = {
  id: "sampling/context-declared",
  title: "Sampling asks for context only if declared",
  headline: "Sampling asks for context that the client did not declare",
  party: "server",
  clause: samplingClauses.contextDeclared,
  fix: "Leave out includeContext, and put what the model needs into the messages.",
  watch: eachAsk(SAMPLING, ({ params, path, capabilities }, event) => {
    if (!capabilities) return undefined;
    const wanted = params.includeContext;
    return (
      (wanted === "thisServer" || wanted === "allServers") &&
      !declares(capabilities, "sampling", "context") && {
        ...pointAt(event, [...path, "includeContext"]),
        message: `The server asked for the context ${brief(wanted)} from a client that did not declare sampling.context.`,
      }
    );
  }),
};

export const toolResultsPaired: Rule = {
  id: "sampling/tool-results",
  title: "Each tool use is followed by its result",
  headline: "A tool use is not followed by its result",
  party: "server",
  clause: samplingClauses.usesAnswered,
  covers: [samplingClauses.resultsAlone],
  fix: "After a message with tool uses, send one user message that holds a tool_result for each and nothing else.",
  watch: eachAsk(SAMPLING, ({ params, path }, event) => {
    const imbalance = imbalanceIn(params);
    if (!imbalance) return imbalance;
    const { index, problem, clause } = imbalance;
    const message = `Message ${index + 1} of the sampling request ${problem}.`;
    return { ...pointAt(event, [...path, "messages", index, "content"]), message, clause };
  }),
};

export const toolResultsConform: Rule = {
  id: "sampling/structured-results",
  title: "Tool results in sampling fit their schema",
  headline: "A tool result in sampling does not fit its schema",
  party: "server",
  clause: samplingClauses.resultsConform,
  fix: "Make the result's structuredContent fit the outputSchema of the tool that was used.",
  watch: eachAsk(SAMPLING, ({ params, path }, event) => {
    const messages = arrayAt(params, "messages");
    const uses = messages.flatMap((message) => blocksOf(message, "tool_use"));
    const names = new Map(uses.map((use) => [at(use, "id"), at(use, "name")]));
    const tools = new Map(arrayAt(params, "tools").map((tool) => [at(tool, "name"), tool]));
    let outcome: false | undefined;
    for (const [index, message] of messages.entries()) {
      for (const result of blocksOf(message, "tool_result")) {
        const name = names.get(at(result, "toolUseId"));
        const schema = objectAt(tools.get(name), "outputSchema");
        const value = at(result, "structuredContent");
        if (!schema || value === undefined || at(result, "isError") || !event.revision) continue;
        const fit = conformance(value, schema, event.revision);
        if (fit.kind === "fits") outcome = false;
        if (fit.kind !== "misfit") continue;
        return {
          ...pointAt(event, [...path, "messages", index, "content"]),
          message: `The result for ${brief(name)} breaks its outputSchema: ${formatPath(["structuredContent", ...fit.path])} ${fit.problem}.`,
        };
      }
    }
    return outcome;
  }),
};
