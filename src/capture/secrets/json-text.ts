/** Rewrites the strings and numbers of valid JSON text, and leaves every other byte as it is. */
import { endOfString } from "../../wire/json.ts";

export interface Scalar {
  kind: "name" | "string" | "number";
  /** A string with its escapes undone, or a number as written. */
  text: string;
  /** The member that holds it, directly or in an array. */
  member: string;
}

export function rewriteJson(json: string, rewrite: (scalar: Scalar) => string): string {
  const token = /["{}[\]]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  const outer: string[] = [];
  let member = "";
  let result = "";
  let copied = 0;
  for (let match = token.exec(json); match; match = token.exec(json)) {
    const { 0: first, index: start } = match;
    if (first === "{" || first === "[") outer.push(member);
    else if (first === "}" || first === "]") member = outer.pop() ?? "";
    else {
      const quoted = first === '"';
      if (quoted) token.lastIndex = endOfString(json, start) + 1;
      const end = (colon.lastIndex = token.lastIndex);
      const text = quoted ? (JSON.parse(json.slice(start, end)) as string) : first;
      const kind = !quoted ? "number" : colon.test(json) ? "name" : "string";
      if (kind === "name") member = text;
      const rewritten = rewrite({ kind, text, member });
      if (rewritten === text) continue;
      result += json.slice(copied, start) + (quoted ? JSON.stringify(rewritten) : rewritten);
      copied = end;
    }
  }
  return result + json.slice(copied);
}
