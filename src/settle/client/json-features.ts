/**
 * The features of a JSON-RPC message: each member and item that could be left out, and each value
 * that could be plainer. Whatever is selected, no required member is lost, and what stays keeps its
 * spelling.
 */
import { getNodeValue, parseTree, type Node } from "jsonc-parser";
import type { Revision } from "../../spec/revisions.ts";
import type { Shape } from "../../spec/shapes/shape.ts";
import { brief, formatPath, stringAt, type JsonPath } from "../../wire/json.ts";
import { grouped, isKept, type Feature, type Reducible, type FeatureAmounts } from "./feature.ts";
import { demandsOn, meets, plainOf } from "./plain.ts";

export interface MessageContext {
  revision: Revision;
  /** Text to write at a path in place of what stands there, such as the blank for an id. */
  blankAt(path: JsonPath, value: unknown): string | undefined;
  /** Names and URIs that the client went on to use. Their entries stay in any list. */
  used: ReadonlySet<string>;
}

const ORDINARY_WORD = /^[a-z][a-z0-9_]{0,31}$/;
const LONG_STRING = 200;
/** What the client does next depends on these, so without them it would be another session. */
const STEERS =
  /^\.result\.(protocolVersion|supportedVersions(\[\d+\])?|capabilities\.(tools|resources|prompts))$|^\.method$/;
const ENTRY_NOUNS: Record<string, string> = {
  tools: "tool",
  prompts: "prompt",
  resources: "resource",
};

interface Place {
  path: JsonPath;
  shapes: Shape[];
  required: boolean;
  /** Such as `, in the tool "search"`. */
  owner: string;
}

/** Written as undefined when it is left out. */
type Written = Reducible<string | undefined>;

export function jsonFeatures(
  text: string,
  shapes: Shape[],
  context: MessageContext,
): Reducible<string> {
  const { revision } = context;
  const sourceOf = (node: Node) => text.slice(node.offset, node.offset + node.length);
  const plainAt = ({ path, shapes }: Place) =>
    JSON.stringify(
      plainOf(shapes, revision, ["plain", ...path.filter(Number.isInteger)].join("_")),
    );

  function inside(node: Node, value: unknown, { path, shapes, owner }: Place): Reducible<string> {
    const { members, each } = demandsOn(value, shapes, revision);
    const entries = (node.children ?? []).map((child, index) => {
      const [key, member] = node.type === "object" ? (child.children ?? []) : [undefined, child];
      const step = key ? String(key.value) : index;
      const demand = typeof step === "string" ? members.get(step) : undefined;
      const place = {
        path: [...path, step],
        shapes: [...(demand?.shapes ?? []), ...each],
        required: demand?.required ?? false,
        owner,
      };
      return { start: key ? `${sourceOf(key)}:` : "", ...present(member ?? child, place) };
    });
    for (const [name, { required, shapes }] of members) {
      if (!required || Object.hasOwn(value as object, name)) continue;
      const place = { path: [...path, name], shapes, required, owner };
      entries.push({ start: `${JSON.stringify(name)}:`, ...missing(place) });
    }
    const [open, close] = node.type === "object" ? "{}" : "[]";
    return {
      features: entries.flatMap(({ features }) => features),
      write(selection) {
        const written = entries.flatMap((entry) => {
          const value = entry.write(selection);
          return value === undefined ? [] : entry.start + value;
        });
        return `${open}${written.join(",")}${close}`;
      },
    };
  }

  function missing(place: Place): Written {
    const path = formatPath(place.path);
    const phrase = `no ${path}${place.owner}`;
    const feature: Feature = {
      phrase,
      kind: "member",
      children: [],
      flawed: true,
      path,
      sameAs: `no ${place.path.at(-1)}`,
    };
    const plain = context.blankAt(place.path, undefined) ?? plainAt(place);
    return {
      features: [feature],
      write: (selection) => (isKept(selection, feature) ? undefined : plain),
    };
  }

  function present(node: Node, given: Place): Written {
    const value: unknown = getNodeValue(node);
    const blank = context.blankAt(given.path, value);
    if (blank !== undefined) return { features: [], write: () => blank };

    const path = formatPath(given.path);
    const noun = given.path.length === 3 ? ENTRY_NOUNS[`${given.path[1]}`] : undefined;
    const names = [stringAt(value, "name"), stringAt(value, "uri")].filter(
      (it) => it !== undefined,
    );
    const entry = noun && names[0] !== undefined ? `the ${noun} ${brief(names[0], 60)}` : undefined;
    const place = entry ? { ...given, owner: `, in ${entry}` } : given;
    const sound = meets(value, demandsOn(value, place.shapes, revision));
    const inner: Reducible<string> =
      sound && node.children
        ? inside(node, value, place)
        : { features: [], write: () => sourceOf(node) };

    const used = names.some((name) => entry && context.used.has(name));
    const needed = place.required || used || STEERS.test(path);
    if (needed && sound && node.children) return grouped(entry ?? path, inner);
    const isOdd =
      typeof value === "string" && !ORDINARY_WORD.test(value) && !context.used.has(value);
    const plain = needed ? (context.blankAt(place.path, undefined) ?? plainAt(place)) : undefined;
    if (needed && sound && (!isOdd || STEERS.test(path) || plain === sourceOf(node))) return inner;

    const step = place.path.at(-1);
    const shown =
      typeof step === "string" ? `${JSON.stringify(step)}: ${brief(value, 60)}` : brief(value, 60);
    const isLong = typeof value === "string" && value.length > LONG_STRING;
    const feature: Feature = {
      phrase: entry ?? `${shown} at ${path}${place.owner}`,
      kind: kindAt(place.path, value),
      children: inner.features,
      flawed: !sound,
      mark: node.length <= LONG_STRING ? JSON.stringify(value) : undefined,
      path,
      sameAs:
        typeof step === "string"
          ? `${step} ${node.children ? node.type : brief(value)}`
          : undefined,
      amount: isLong ? { full: value.length, unit: "characters" } : undefined,
    };
    const write = (selection: FeatureAmounts) => {
      const length = selection.get(feature);
      if (length === undefined) return inner.write(selection);
      // A multiple of four such letters is also valid Base64.
      return length === 0 ? plain : JSON.stringify("A".repeat(Math.ceil(length / 4) * 4));
    };
    return { features: [feature], write };
  }

  const root = parseTree(text) as Node;
  return inside(root, getNodeValue(root), { path: [], shapes, required: true, owner: "" });
}

function kindAt(path: JsonPath, value: unknown): Feature["kind"] {
  if (path.join() === "result,isError" && value === true) return "no-result";
  return path.length > 4 && /^(in|out)putSchema$/.test(`${path[3]}`) ? "schema" : "member";
}
