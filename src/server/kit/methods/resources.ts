import { ERROR } from "../../../spec/names.ts";
import { eraOf } from "../../../spec/revisions.ts";
import type { JsonObject } from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import { invalidParams, RpcError } from "../rpc.ts";

export async function readResource(call: Call): Promise<JsonObject> {
  return { contents: [await contentsOf(call)] };
}

/** The contents of the resource that the request names. It throws if there is none. */
export async function contentsOf(call: Call): Promise<JsonObject> {
  const { uri } = call.params;
  if (typeof uri !== "string") throw invalidParams("uri must be a string.");
  const { resources, templates } = call.server.definition;
  const fixed = resources.find(({ listing }) => listing.uri === uri);
  if (fixed) return { uri, mimeType: fixed.listing.mimeType, ...(await fixed.read(call)) };
  for (const template of templates) {
    const variables = match(template.listing.uriTemplate, uri);
    const contents = variables && (await template.read(variables, call));
    if (contents) return { uri, mimeType: template.listing.mimeType, ...contents };
  }
  const code = eraOf(call.revision) === "modern" ? ERROR.invalidParams : ERROR.resourceNotFound;
  throw new RpcError(code, "Resource not found.", { data: { uri } });
}

/** Matches a template of simple `{name}` expressions. */
function match(template: string, uri: string): Record<string, string> | undefined {
  const parts = template.split(/\{(\w+)\}/);
  const pattern = parts.map((part, at) => (at % 2 ? "([^/]+)" : part.replace(/\W/g, "\\$&")));
  const values = new RegExp(`^${pattern.join("")}$`).exec(uri)?.slice(1);
  return values && Object.fromEntries(values.map((value, at) => [parts[2 * at + 1] ?? "", value]));
}
