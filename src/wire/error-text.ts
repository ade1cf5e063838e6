import { arrayAt, at, brief, parseJson, stringAt } from "./json.ts";
import type { Response } from "./jsonrpc.ts";

const LONGEST = 300;

/** Whether a tool reported its own failure in an ordinary result. */
export const isToolError = (response: Response | undefined) =>
  response?.kind === "result" && at(response.result, "isError") === true;

/**
 * What a peer said about a failure, on one line: the error's message, a failed tool's text, or
 * else what the body of the HTTP answer says.
 */
export function errorTextOf(response: Response | undefined, body = ""): string | undefined {
  const text = (response ? inResponse(response) : inBody(body))?.slice(0, 4 * LONGEST);
  const line = text?.replace(/\s+/g, " ").trim();
  if (!line) return undefined;
  return line.length > LONGEST ? `${line.slice(0, LONGEST - 1)}…` : line;
}

function inResponse(response: Response): string | undefined {
  if (response.kind === "error")
    return stringAt(response.error, "message") ?? brief(response.error, LONGEST);
  if (!isToolError(response)) return undefined;
  return arrayAt(response.result, "content")
    .flatMap((block) => stringAt(block, "text") ?? [])
    .join(" ");
}

function inBody(body: string): string | undefined {
  if (/^\s*</.test(body)) {
    // Express titles every page "Error", and gives the reason further down.
    const textIn = (tag: RegExp) => tag.exec(body.slice(0, 4096))?.[1];
    return textIn(/<pre>([^<]{1,1000})/i) ?? textIn(/<title>([^<]{1,1000})/i);
  }
  const parsed = parseJson(body);
  if (!parsed.ok) return body;
  // OAuth's members, and those of common web frameworks.
  const said = [["error"], ["error_description"], ["error", "message"], ["message"], ["detail"]];
  return said.flatMap((path) => stringAt(parsed.value, ...path) ?? []).join(": ") || body;
}
