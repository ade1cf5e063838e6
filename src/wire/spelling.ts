import { findNodeAtLocation, parseTree } from "jsonc-parser";
import type { JsonPath } from "./json.ts";

/**
 * A value exactly as it was written, which `JSON.parse` loses for `42.0` and for huge integers.
 * The parser is recursive and slow: pass only text that `parseJson` has accepted.
 */
export function spellingAt(text: string, path: JsonPath): string | undefined {
  const tree = parseTree(text);
  const node = tree && findNodeAtLocation(tree, [...path]);
  return node && text.slice(node.offset, node.offset + node.length);
}
