/** Where each value stands in the text of a config, so that one can change and all else stay. */
import { findNodeAtLocation, getNodeValue, parseTree } from "jsonc-parser";
import type { AST } from "toml-eslint-parser";
import type { ConfigSyntax } from "../../config/syntax.ts";
import type { JsonPath } from "../../wire/json.ts";

export type TextRange = readonly [start: number, end: number, ...unknown[]];

export interface ConfigText {
  text: string;
  syntax: ConfigSyntax;
  value: unknown;
  spanOf: (path: JsonPath) => TextRange | undefined;
}

export async function configText(text: string, syntax: ConfigSyntax): Promise<ConfigText> {
  const read = { json: readJson, toml: readToml, yaml: readYaml }[syntax];
  return { text, syntax, ...(await read(text)) };
}

type Reading = Pick<ConfigText, "value" | "spanOf">;

function readJson(text: string): Reading {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return {
    value: tree && getNodeValue(tree),
    spanOf(path) {
      const node = tree && findNodeAtLocation(tree, [...path]);
      return node && [node.offset, node.offset + node.length];
    },
  };
}

async function readYaml(text: string): Promise<Reading> {
  const { isAlias, isNode, parseDocument } = await import("yaml");
  const document = parseDocument(text, { merge: true, logLevel: "silent" });
  return {
    value: document.toJS(),
    spanOf(path) {
      const node = document.getIn(path, true);
      return isNode(node) && !isAlias(node) ? (node.range ?? undefined) : undefined;
    },
  };
}

async function readToml(text: string): Promise<Reading> {
  const { getStaticTOMLValue, parseTOML } = await import("toml-eslint-parser");
  const program = parseTOML(text, { tomlVersion: "latest" });
  const spans = new Map<string, TextRange>();
  const visitValue = (node: AST.TOMLContentNode, path: JsonPath): void => {
    spans.set(JSON.stringify(path), node.range);
    if (node.type === "TOMLArray")
      node.elements.forEach((item, at) => visitValue(item, [...path, at]));
    if (node.type === "TOMLInlineTable") for (const pair of node.body) visitPair(pair, path);
  };
  const visitPair = ({ key, value }: AST.TOMLKeyValue, path: JsonPath) =>
    visitValue(value, [...path, ...getStaticTOMLValue(key)]);
  for (const node of program.body[0].body) {
    if (node.type === "TOMLKeyValue") visitPair(node, []);
    else for (const pair of node.body) visitPair(pair, node.resolvedKey);
  }
  return { value: getStaticTOMLValue(program), spanOf: (path) => spans.get(JSON.stringify(path)) };
}

export type TextEdit = [span: TextRange, text: string];

export function edited(text: string, edits: TextEdit[]): string {
  return edits
    .toSorted(([a], [b]) => b[0] - a[0])
    .reduce((all, [[start, end], put]) => all.slice(0, start) + put + all.slice(end), text);
}

/** A JSON string is also a string of TOML and of YAML. */
export const quoted = (word: string) => JSON.stringify(word);

const newlineOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");
const lineBefore = (text: string, at: number) => text.slice(text.lastIndexOf("\n", at - 1) + 1, at);

/** Puts words at the front of a list, laid out like its first item. */
export function prepended(
  { text, spanOf }: ConfigText,
  list: JsonPath,
  words: string[],
): TextEdit | undefined {
  const [whole, first] = [spanOf(list), spanOf([...list, 0])];
  if (!whole) return undefined;
  if (!first) return [[whole[0] + 1, whole[0] + 1], words.map(quoted).join(", ")];
  const [start] = first;
  const lead = lineBefore(text, start);
  const bracketed = text[whole[0]] === "[";
  const ownLine = `${bracketed ? "," : ""}${newlineOf(text)}${lead}`;
  const gap = bracketed && lead.trim() !== "" ? ", " : ownLine;
  return [[start, start], words.map((word) => quoted(word) + gap).join("")];
}

/** Adds a list of words as a new member, next to an existing one. */
export function addedAfter(
  { text, syntax, spanOf }: ConfigText,
  sibling: JsonPath,
  name: string,
  words: string[],
): TextEdit | undefined {
  const span = spanOf(sibling);
  if (!span) return undefined;
  const [start, end] = span;
  const list = `[${words.map(quoted).join(", ")}]`;
  const member = {
    json: `"${name}": ${list}`,
    toml: `${name} = ${list}`,
    yaml: `${name}: ${list}`,
  }[syntax];
  const parent = spanOf(sibling.slice(0, -1));
  if (parent && text[parent[0]] === "{") return [[end, end], `, ${member}`];
  // The lead is the indentation, and in TOML the start of a dotted key.
  const lead = lineBefore(text, start).replace(/["']?\w+["']?\s*[:=]\s*$/, "");
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  const indent = syntax === "yaml" ? " ".repeat(lead.length) : lead;
  return [[lineEnd, lineEnd], newlineOf(text) + indent + member];
}
