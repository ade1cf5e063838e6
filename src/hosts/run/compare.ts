/** Compares what a server offered with what a host's model was sent. */
import type { Loss } from "../../host-profiles/loss.ts";
import type { ListedTool, ServerOffer } from "../../host-profiles/offer.ts";
import { lostFromResult } from "../../host-profiles/result-losses.ts";
import {
  allowsMore,
  isUnsatisfiable,
  lacksItems,
  partsOf,
  typesOf,
  UNCOUNTED,
} from "../../host-profiles/schema-parts.ts";
import { keywordsOf } from "../../json-schema/keywords.ts";
import {
  arrayAt,
  at,
  brief,
  objectAt,
  stringAt,
  type JsonObject,
  type JsonPath,
} from "../../wire/json.ts";
import type { SentTool } from "../model/api.ts";
import type { ModelView } from "./observe.ts";

const STRUCTURE = ["type", "properties", "items", "$ref", "anyOf", "oneOf", "allOf"];

/** A host may indent or wrap a text, as opencode does with instructions, and lose nothing. */
function holdsWords(sent = "", offered = ""): boolean {
  const flat = (text: string) => text.replace(/\s+/g, " ").trim();
  return flat(sent).includes(flat(offered));
}

/** Whether a host may leave it out at no loss: it is no keyword, or it says nothing here. */
function isIdle(schema: JsonObject, name: string): boolean {
  const known = keywordsOf("2020-12").has(name) || ["const", "default"].includes(name);
  const empty =
    ["required", "properties"].includes(name) && Object.keys(schema[name] ?? {}).length === 0;
  return !known || empty || UNCOUNTED.includes(name);
}

/** How the arguments that one subschema describes have changed, if they have. */
function changeIn(offered: JsonObject, sent: JsonObject): string | undefined {
  if (lacksItems(offered) && at(sent, "items", "type") !== undefined) {
    return `tells the model to send items of type ${brief(at(sent, "items", "type"))}`;
  }
  const [before, after] = [typesOf(offered), typesOf(sent)];
  if (
    after.length > 0 &&
    before.some((type) => !after.includes(type) && !(type === "null" && sent.nullable))
  ) {
    return `changes the type to ${brief(sent.type)}`;
  }
  const respelt = (name: string) => name === "type" && before.length > 1 && sent.anyOf;
  const gone = STRUCTURE.find(
    (name) => name in offered && !(name in sent) && !isIdle(offered, name) && !respelt(name),
  );
  if (gone) return `removes ${gone}`;
  for (const [name, schema] of Object.entries(objectAt(offered, "properties") ?? {})) {
    const now = at(sent, "properties", name);
    if (now === undefined) return `removes the property ${brief(name)}`;
    if (typeof schema === "boolean" && at(now, "type"))
      return `gives ${brief(name)} the type ${brief(at(now, "type"))}`;
  }
  return undefined;
}

function lostFromTool(tool: ListedTool, sent: SentTool): Loss[] {
  const losses: Loss[] = [];
  const lose = (effect: Loss["effect"], path: JsonPath, detail: string) =>
    losses.push({ effect, tool: tool.name, path, detail });
  const description = stringAt(tool, "description")?.trim() ?? "";
  if (!holdsWords(sent.description, description)) {
    lose(
      "description lost",
      ["description"],
      `sends ${sent.description?.length ?? 0} of its ${description.length} characters`,
    );
  }
  if (isUnsatisfiable(sent.schema) && !isUnsatisfiable(tool.inputSchema)) {
    lose("schema unsatisfiable", ["inputSchema"], "makes the schema unsatisfiable");
  } else if (allowsMore(tool.inputSchema) && at(sent.schema, "additionalProperties") === false) {
    lose("schema changed", ["inputSchema", "additionalProperties"], "forbids further arguments");
  }
  for (const { schema, path } of partsOf(tool.inputSchema)) {
    const now = objectAt(sent.schema, ...path);
    if (!now) continue;
    const place = ["inputSchema", ...path];
    const change = changeIn(schema, now);
    if (change) lose("schema changed", place, change);
    if (
      schema.description &&
      !holdsWords(stringAt(now, "description"), stringAt(schema, "description"))
    ) {
      lose("description lost", place, "strips the description");
    }
    for (const name of Object.keys(schema)) {
      const asEnum = name === "const" && arrayAt(now, "enum").length === 1;
      if (name in now || asEnum || STRUCTURE.includes(name) || isIdle(schema, name)) continue;
      lose("keyword stripped", [...place, name], "strips the keyword");
    }
  }
  return losses;
}

export function measuredLosses(offer: ServerOffer, view: ModelView): Loss[] {
  if (offer.tools.length > 0 && view.tools.size === 0) {
    return [{ effect: "server unusable", detail: "sends the model none of the tools" }];
  }
  const losses = offer.tools.flatMap((tool): Loss[] => {
    const sent = view.tools.get(tool);
    if (sent) return lostFromTool(tool, sent);
    return [{ effect: "tool dropped", tool: tool.name, detail: "does not send it to the model" }];
  });
  if (!holdsWords(view.text, offer.instructions)) {
    losses.push({ effect: "description lost", detail: "does not send the instructions in full" });
  }
  return [
    ...losses,
    ...[...view.results].flatMap(([sample, told]) => lostFromResult(sample, told)),
  ];
}
