/** What a tool returns. */
import { isDeepStrictEqual } from "node:util";
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { answersTo } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { conformance } from "../../json-schema/conformance.ts";
import {
  arrayAt,
  at,
  brief,
  formatPath,
  objectAt,
  parseJson,
  stringAt,
  type Json,
  type JsonObject,
} from "../../wire/json.ts";
import { eachUse } from "../common/capability-uses.ts";
import { announced, resultFor } from "../common/features.ts";
import { pointAt } from "../common/json-evidence.ts";
import { toolClauses } from "./clauses.ts";

const STRUCTURED = ["result", "structuredContent"];
const toolIn = (event: MessageEvent) => stringAt(event.answers?.params, "name") ?? "";

/** A string says why we cannot tell. */
function misfit(event: MessageEvent, value: Json | undefined, schema: JsonObject) {
  const tool = `The tool ${brief(toolIn(event))}`;
  if (value === undefined) {
    const message = `${tool} has an outputSchema, but returned no structuredContent.`;
    return { ...pointAt(event, STRUCTURED), message };
  }
  const outcome = event.revision && conformance(value, schema, event.revision);
  if (outcome?.kind === "unknown") return `${tool} was not judged: ${outcome.why}.`;
  if (outcome?.kind !== "misfit") return undefined;
  const path = [...STRUCTURED, ...outcome.path];
  const message = `${tool} breaks its own outputSchema: ${formatPath(path)} ${outcome.problem}.`;
  return { ...pointAt(event, path), message };
}

export const structuredContent: Rule = {
  id: "tools/structured-content",
  title: "Structured results fit the outputSchema",
  headline: "A structured result does not fit the outputSchema",
  party: "server",
  clause: toolClauses.structuredConforms,
  fix: "Return structuredContent that fits the outputSchema, or correct the schema. A failure needs isError set to true.",
  explainedBy: ["tools/schema-valid"],
  watch(tally) {
    /** The tools that we know of when a change is announced may no longer be as listed. */
    const outdated = new WeakSet<JsonObject>();
    const changed = new WeakSet<SessionState>();
    return {
      message(event) {
        const { session } = event;
        if (announced(event) === "notifications/tools/list_changed" && !changed.has(session)) {
          changed.add(session);
          for (const tool of session.tools.values()) outdated.add(tool);
        }
        if (event.answers?.method === "tools/list") changed.delete(session);
        const result = resultFor(event, "tools/call");
        const tool = result && !result.isError ? session.tools.get(toolIn(event)) : undefined;
        const schema = objectAt(tool, "outputSchema");
        if (!tool || !schema) return;
        const breach: Breach | string | undefined = misfit(
          event,
          result?.structuredContent,
          schema,
        );
        if (typeof breach === "string") return tally.unsure(event, breach);
        if (breach && outdated.has(tool)) {
          return tally.unsure(event, "The tools changed after they were last listed.");
        }
        tally.saw(event, breach);
      },
    };
  },
};

export const structuredPortable: Rule = {
  id: "tools/structured-portable",
  title: "Structured results pass the validators in wide use",
  headline: "A structured result breaks a format of its outputSchema",
  party: "server",
  clause: toolClauses.structuredConforms,
  atMost: "advisory",
  fix: "Return a value that satisfies the keyword, or take the keyword out of the outputSchema. Validators disagree on format, on multipleOf with a fraction, on dependencies, and on the siblings of $ref.",
  explainedBy: [structuredContent.id],
  watch: (tally) => ({
    only: answersTo("tools/call"),
    message(event) {
      const result = resultFor(event, "tools/call");
      const value = result?.isError ? undefined : result?.structuredContent;
      if (value === undefined || !event.revision) return;
      const schema = objectAt(event.session.tools.get(toolIn(event)), "outputSchema");
      const outcome = schema && conformance(value, schema, event.revision);
      if (outcome?.kind !== "fits") return;
      if (!outcome.disputed) return tally.saw(event);
      const path = [...STRUCTURED, ...outcome.disputed.path];
      tally.saw(event, {
        ...pointAt(event, path),
        message: `The result of ${brief(toolIn(event))} fits its outputSchema, but a stricter validator, such as that of the TypeScript SDK's client, may refuse it: ${formatPath(path)} ${outcome.disputed.problem}.`,
      });
    },
  }),
};

function repeats(block: Json, value: Json): boolean {
  const text = stringAt(block, "text");
  if (text === undefined) return false;
  if (text === value || text === JSON.stringify(value)) return true;
  const parsed = parseJson(text);
  return parsed.ok && isDeepStrictEqual(parsed.value, value);
}

export const structuredAsText: Rule = {
  id: "tools/structured-as-text",
  title: "Structured results are repeated as text",
  headline: "A structured result is not repeated as text",
  party: "server",
  clause: toolClauses.structuredAsText,
  fix: "Add a text block that holds structuredContent as JSON, for clients that read only content.",
  explainedBy: ["tools/structured-content", "shape/server-messages"],
  watch: (tally) => ({
    only: answersTo("tools/call"),
    message(event) {
      const result = resultFor(event, "tools/call");
      const value = result?.structuredContent;
      if (value === undefined || value === null || result?.isError) return;
      tally.saw(
        event,
        !arrayAt(result, "content").some((block) => repeats(block, value)) && {
          message: `The tool ${brief(toolIn(event))} returned structuredContent, and no text block holds the same JSON.`,
          path: ".result.content",
          marks: ['"structuredContent"'],
          assertion:
            ".response.result | .structuredContent as $value | any(.content[].text; (try fromjson) == $value)",
        },
      );
    },
  }),
};

export const embeddedResources: Rule = {
  id: "tools/embedded-resources",
  title: "A server that embeds resources offers them",
  headline: "The server embeds resources but does not offer them",
  party: "server",
  clause: toolClauses.embeddingDeclared,
  fix: "Declare and implement the resources capability, or return the data as text.",
  explainedBy: ["capabilities/features-declared"],
  watch: eachUse((event) => {
    const result = resultFor(event, "tools/call");
    const index = result
      ? arrayAt(result, "content").findIndex((block) => at(block, "type") === "resource")
      : -1;
    if (index < 0) return undefined;
    const breach = () => ({
      ...pointAt(event, ["result", "content", index, "type"]),
      message: `The tool ${brief(toolIn(event))} embeds a resource, but the server declares no resources.`,
    });
    return { needs: ["resources"], breach };
  }),
};
