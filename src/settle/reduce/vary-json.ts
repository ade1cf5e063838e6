/** Writes a JSON text that is the by-hand value but for the chosen differences of the client's. */
import { parseTree, type Node } from "jsonc-parser";
import { brief, formatPath, isObject } from "../../wire/json.ts";
import type { Json, JsonObject, JsonPath } from "../../wire/json.ts";
import type { Difference, DifferenceKind, Take } from "./difference.ts";

interface Member {
  name: string;
  key: Node;
  value: Node;
  /** The white space before the key, what stands between key and value, and the space after. */
  gaps: [string, string, string];
}

const LAYOUT: Difference = {
  key: "layout",
  kind: "spelling",
  description: "the JSON has white space between its tokens",
};

/** `text` is a JSON object. With every difference taken the result is `text`, byte for byte. */
export function varyJson(hand: JsonObject, text: string, take: Take): string {
  const root = parseTree(text);
  if (!root) return text;
  const blender = new Blender(text, take);
  const before = blender.space(text.slice(0, root.offset));
  return before + blender.object(hand, root, []) + blender.space(text.slice(endOf(root)));
}

const endOf = (node: Node) => node.offset + node.length;
const shorten = (text: string) => (text.length > 80 ? `${text.slice(0, 79)}…` : text);

class Blender {
  constructor(
    private readonly text: string,
    private readonly take: Take,
  ) {}

  space(theirs: string, ours = ""): string {
    return theirs !== ours && this.take(LAYOUT) ? theirs : ours;
  }

  object(hand: JsonObject, node: Node, path: JsonPath, within?: Difference): string {
    const members = this.#membersOf(node);
    const ours = Object.keys(hand).filter((name) => hand[name] !== undefined);
    const written: { name: string; text: string }[] = [];
    for (const member of members) {
      const repeated = members.findLast(({ name }) => name === member.name) !== member;
      const value = repeated
        ? this.#repeated(member, [...path, member.name], within)
        : this.#member(
            ours.includes(member.name) ? hand[member.name] : undefined,
            member,
            path,
            within,
          );
      if (value === undefined) continue;
      const [lead, middle, trail] = member.gaps;
      const key = this.#spelled(member.name, member.key, [...path, member.name], "the key of ");
      const text = this.space(lead) + key + this.space(middle, ":") + value + this.space(trail);
      written.push({ name: member.name, text });
    }
    for (const name of ours.filter((one) => members.every((member) => member.name !== one))) {
      const missing = about("member-missing", [...path, name], "is missing");
      const text = `${JSON.stringify(name)}:${JSON.stringify(hand[name])}`;
      if (!this.take(missing)) written.push({ name, text });
    }
    const rank = ({ name }: { name: string }) =>
      ours.includes(name) ? ours.indexOf(name) : ours.length;
    const reordered = members.some(
      (member, at) => at > 0 && rank(members[at - 1] ?? member) > rank(member),
    );
    if (!reordered || !this.take(keyOrder(path))) written.sort((a, b) => rank(a) - rank(b));
    const empty = members.length === 0 ? this.space(this.#raw(node).slice(1, -1)) : "";
    return `{${empty}${written.map(({ text }) => text).join(",")}}`;
  }

  #raw(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }

  #membersOf(node: Node): Member[] {
    let from = node.offset + 1;
    return (node.children ?? []).flatMap(({ children: [key, value] = [] }) => {
      if (!key || !value) return [];
      let end = endOf(value);
      while (/\s/.test(this.text[end] ?? "")) end++;
      const between = (start: number, stop: number) => this.text.slice(start, stop);
      const gaps: Member["gaps"] = [
        between(from, key.offset),
        between(endOf(key), value.offset),
        between(endOf(value), end),
      ];
      from = end + 1;
      return [{ name: key.value as string, key, value, gaps }];
    });
  }

  #repeated({ value }: Member, path: JsonPath, within?: Difference): string | undefined {
    const repeated = { ...about("member-repeated", path, "is given more than once"), within };
    return this.take(repeated) ? this.#raw(value) : undefined;
  }

  #member(hand: Json | undefined, { name, value }: Member, parent: JsonPath, within?: Difference) {
    const path = [...parent, name];
    const raw = this.#raw(value);
    const theirs = JSON.parse(raw) as Json;
    if (hand === undefined) {
      const shown = isObject(theirs) ? "" : `, as ${brief(theirs)}`;

      const added = { ...about("member-added", path, `is present${shown}`), within };
      if (!this.take(added)) return undefined;
      if (isObject(theirs)) return this.object({}, value, path, added);
      return this.#spelled(theirs, value, path, "", added);
    }
    if (isObject(hand) && isObject(theirs)) return this.object(hand, value, path);
    if (JSON.stringify(hand) === JSON.stringify(theirs)) return this.#spelled(hand, value, path);
    if (formatPath(path) === ".id" && typeof hand === "number") return this.#id(hand, theirs, raw);
    const changed = about("member-value", path, `is ${brief(theirs)}, not ${brief(hand)}`, raw);
    return this.take(changed)
      ? this.#spelled(theirs, value, path, "", changed)
      : JSON.stringify(hand);
  }

  #spelled(value: Json, node: Node, path: JsonPath, part = "", within?: Difference): string {
    const [raw, plain] = [this.#raw(node), JSON.stringify(value)];
    if (raw === plain) return plain;
    const spelling = about(
      "spelling",
      path,
      `is written ${shorten(raw)}, not ${shorten(plain)}`,
      raw,
    );
    return this.take({ ...spelling, description: part + spelling.description, within })
      ? raw
      : plain;
  }

  /** That ids are strings is one difference for the whole session, and their text a further one. */
  #id(hand: Json, theirs: Json, raw: string): string {
    const id = (key: string, description: string): Difference => ({
      key,
      kind: "id",
      description,
      path: ["id"],
    });
    const plain = JSON.stringify(hand);
    if (typeof theirs !== "string") {
      const reused = typeof theirs === "number" && isPlainId(theirs);
      const what = reused
        ? `the request id ${raw} is used again`
        : `the request id is ${shorten(raw)}`;
      return this.take(id(`id ${raw}`, what)) ? raw : plain;
    }
    const digits = /^\d+$/.test(theirs);
    const kind = digits ? "a string of digits" : "a string";
    const type = id(`id is ${kind}`, `the request id is ${kind}, not a number`);
    if (!this.take(type)) return plain;
    const exact = {
      ...id(`id ${raw}`, `the request id is the string ${shorten(raw)}`),
      within: type,
    };
    return this.take(exact) ? raw : `"${digits ? "" : "r"}${plain}"`;
  }
}

/** An id such as anyone would type, which is no difference unless it is used twice. */
export function isPlainId(id: unknown): id is number {
  return Number.isInteger(id) && (id as number) >= 1 && (id as number) <= 100;
}

function about(kind: DifferenceKind, path: JsonPath, what: string, identity = ""): Difference {
  const place = formatPath(path);
  return { key: `${kind} ${place} ${identity}`, kind, description: `${place} ${what}`, path };
}

function keyOrder(path: JsonPath): Difference {
  const place = path.length === 0 ? "the message" : formatPath(path);
  const description = `the keys of ${place} are in another order`;
  return { key: `key-order ${place}`, kind: "key-order", description, path };
}
