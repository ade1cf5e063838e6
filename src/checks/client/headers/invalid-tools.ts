import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { probeTool } from "../../../engine/probe/offer.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, held } from "../../../engine/outcome.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import type { Rule } from "../../../engine/rule.ts";
import { eraOf } from "../../../spec/revisions.ts";
import { brief } from "../../../wire/json.ts";
import { headerClauses } from "../../headers/clauses.ts";
import { idle } from "../controls.ts";
import { markedIn } from "./annotated-tools.ts";

export const invalidToolRule: Rule = {
  id: "client/drops-invalid-tools",
  title: "A tool with a bad x-mcp-header is left out",
  headline: "A tool with a bad x-mcp-header is not left out",
  party: "client",
  clause: headerClauses.invalidToolDropped,
  transports: ["http"],
  // A program can call a tool by name without taking it from the list.
  atMost: "warn",
  fix: "Leave a tool out of the list when one of its x-mcp-header values is invalid.",
  watch: (tally) => ({
    request(event) {
      const marked = markedIn(event);
      if (marked.length === 0) return;
      const invalid = marked.find(({ flaw }) => flaw);
      tally.saw(
        event,
        invalid && {
          message: `The client called a tool whose x-mcp-header ${brief(invalid.name)} is invalid (${invalid.flaw}).`,
        },
      );
    },
  }),
};

const INVALID = "probe_invalid";
const VALID = ["probe_before", "probe_after"] as const;

const called = (scenarioRun: ScenarioRun, name: string) =>
  scenarioRun
    .requests()
    .some(
      ({ message, revision }) =>
        message.method === "tools/call" &&
        message.params?.name === name &&
        revision !== undefined &&
        eraOf(revision) === "modern",
    );

export const invalidTool: Scenario = {
  name: "invalid-tool",
  summary: "Lists a tool with an invalid x-mcp-header between two valid ones.",
  httpOnly: true,
  layers: () => [
    {
      setup(definition) {
        const about = 'Does nothing. Ask for it with "call every probe tool once".';
        const region = { type: "string", "x-mcp-header": "Not A Token" };
        definition.pageSize = Infinity;
        definition.tools = [
          probeTool(VALID[0], about),
          probeTool(INVALID, about, undefined, { region }),
          probeTool(VALID[1], about),
        ];
      },
    },
  ],
  needless: (others) => idle(others, "modern"),
  done: (scenarioRun) =>
    called(scenarioRun, INVALID) || (called(scenarioRun, VALID[1]) && scenarioRun.silentMs > 500),
  read(scenarioRun) {
    const evidence = scenarioRun.evidence(/^tools\//);
    if (!scenarioRun.steps.has("modern tools/list"))
      return pending("No modern client listed the tools.");
    if (called(scenarioRun, INVALID)) {
      return broken("The client called a tool whose x-mcp-header is not a valid name.", {
        evidence,
      });
    }
    const { stdout } = scenarioRun.output;
    const printed = VALID.every((name) => stdout.includes(name)) && !stdout.includes(INVALID);
    if (printed || VALID.every((name) => called(scenarioRun, name))) {
      const used = printed ? "printed" : "called";
      return held(`The client ${used} the two valid tools, and not the invalid one.`, { evidence });
    }
    return inconclusive("The client neither called nor printed just the valid tools.");
  },
};

// The rule sees a call of such a tool. The scenario can also see that one is left out.
export const dropsInvalidTools = clientExperiment({
  ...invalidToolRule,
  feature: "invalid x-mcp-header left out",
  scenarios: [invalidTool],
});
