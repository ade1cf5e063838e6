import { arrayAt, at, brief, isObject, stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import { invalidParams } from "../rpc.ts";

const MOST_SUGGESTIONS = 100;

export async function getPrompt(call: Call): Promise<JsonObject> {
  const { name, arguments: args = {} } = call.params;
  const prompt = call.server.definition.prompts.find(({ listing }) => listing.name === name);
  if (!prompt) throw invalidParams(`Unknown prompt: ${brief(name)}`);
  if (!isObject(args) || Object.values(args).some((value) => typeof value !== "string")) {
    throw invalidParams("arguments must be an object of strings.");
  }
  const missing = arrayAt(prompt.listing, "arguments")
    .filter((argument) => at(argument, "required") === true)
    .map((argument) => stringAt(argument, "name") ?? "")
    .find((required) => at(args, required) === undefined);
  if (missing !== undefined) throw invalidParams(`The argument ${missing} is required.`);
  return { description: prompt.listing.description, messages: await prompt.get(args, call) };
}

export function complete({ params, server }: Call): JsonObject {
  const { prompts, templates, resources } = server.definition;
  const name = stringAt(params, "argument", "name");
  const typed = stringAt(params, "argument", "value");
  if (name === undefined || typed === undefined) {
    throw invalidParams("argument needs a name and a value.");
  }
  const ref = (member: string) => at(params, "ref", member);
  const owner =
    ref("type") === "ref/prompt"
      ? prompts.find(({ listing }) => listing.name === ref("name"))
      : ref("type") === "ref/resource" &&
        (templates.find(({ listing }) => listing.uriTemplate === ref("uri")) ??
          resources.find(({ listing }) => listing.uri === ref("uri")));
  if (!owner) throw invalidParams("ref names no prompt or resource of this server.");
  const values = arrayAt(owner, "suggestions", name).filter(
    (value) => typeof value === "string" && value.toLowerCase().startsWith(typed.toLowerCase()),
  );
  return {
    completion: {
      values: values.slice(0, MOST_SUGGESTIONS),
      total: values.length,
      hasMore: values.length > MOST_SUGGESTIONS,
    },
  };
}
