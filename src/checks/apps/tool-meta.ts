/** What a tool says about its app. */
import { answersTo } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { at, brief, isObject, type JsonObject, type JsonPath } from "../../wire/json.ts";
import { pointAt } from "../common/json-evidence.ts";
import { asAHost } from "./as-a-host.ts";
import { appClauses as clauses } from "./clauses.ts";
import { appToolsIn, FLAT_LINK } from "./links.ts";

type Flawed = (Breach & { at: JsonPath }) | false;

/** `look` gives undefined for a tool that says nothing on the matter. */
function eachTool(look: (tool: JsonObject) => Flawed | undefined): Rule["watch"] {
  return (tally) => ({
    only: answersTo("tools/list"),
    message(event) {
      for (const [index, tool] of appToolsIn(event)) {
        const found = look(tool);
        if (found === undefined) continue;
        const path = found && ["result", "tools", index, "_meta", ...found.at];
        tally.saw(event, found && path && { ...pointAt(event, path), ...found });
      }
    },
  });
}

export const toolLink: Rule = {
  id: "apps/tool-link",
  title: "A tool links to its app with a ui:// URI",
  headline: "A tool's link to its app is not one that hosts follow",
  party: "server",
  clause: clauses.uiScheme,
  covers: [clauses.nestedLink, clauses.toolMeta],
  fix: 'Link the tool with "_meta": { "ui": { "resourceUri": "ui://…" } }.',
  traffic: asAHost,
  watch: eachTool((tool) => {
    const subject = `The tool ${brief(tool.name)}`;
    const ui = at(tool, "_meta", "ui");
    if (ui !== undefined && !isObject(ui)) {
      const message = `${subject} has ${brief(ui)} as its _meta.ui, which is not an object.`;
      return { at: ["ui"], message, clause: clauses.toolMeta };
    }
    const [nested, flat] = [at(ui, "resourceUri"), at(tool, "_meta", FLAT_LINK)];
    const link = nested ?? flat;
    if (link === undefined) return undefined;
    if (typeof link !== "string" || !link.startsWith("ui://")) {
      const message = `${subject} links to ${brief(link)}, which does not start with ui://.`;
      return { at: link === nested ? ["ui", "resourceUri"] : [FLAT_LINK], message };
    }
    if (flat === undefined || flat === nested) return false;
    const message = nested
      ? `${subject} links to ${brief(nested)}, and under the deprecated key ${FLAT_LINK} to ${brief(flat)}. Hosts differ in which they show.`
      : `${subject} links to its app only under the deprecated key ${FLAT_LINK}, which a host need not read.`;
    return { at: [FLAT_LINK], message, clause: clauses.nestedLink };
  }),
};

export const visibility: Rule = {
  id: "apps/visibility",
  title: "A tool's visibility lists the model, the app or both",
  headline: "A tool's visibility is not a list of model and app",
  party: "server",
  clause: clauses.toolMeta,
  fix: 'Set _meta.ui.visibility to ["model"], ["app"] or both, or leave it out for both.',
  traffic: asAHost,
  watch: eachTool((tool) => {
    const given = at(tool, "_meta", "ui", "visibility");
    if (given === undefined) return undefined;
    const flaw = { at: ["ui", "visibility"] };
    const subject = `The tool ${brief(tool.name)} has the visibility ${brief(given)}`;
    if (!Array.isArray(given) || given.some((who) => who !== "model" && who !== "app")) {
      return { ...flaw, message: `${subject}, so a host cannot tell who may call it.` };
    }
    const message = `${subject}, so neither the model nor the app may call it.`;
    return given.length === 0 && { ...flaw, message, atMost: "advisory" };
  }),
};
