/** Finds what sets one tool's failing calls apart from those that work. */
import { isSecretName } from "../../../capture/secrets/words.ts";
import { at, brief, objectAt, type Json } from "../../../wire/json.ts";
import type { ObservedCall } from "./calls.ts";
import { span } from "./finder.ts";

const MAX_ARGUMENTS = 30;
const MAX_VALUES = 50;
const LONGEST_VALUE = 60;

/** How often something was so among the calls that worked, and among those that failed. */
type Pair = [worked: number, failed: number];
const count = <Key>(map: Map<Key, Pair>, key: Key, side: 0 | 1) => {
  const pair = map.get(key) ?? [0, 0];
  pair[side]++;
  map.set(key, pair);
};

/** The least and the greatest of a measure, on each side. */
class Measure {
  readonly least: Pair = [Infinity, Infinity];
  readonly most: Pair = [-Infinity, -Infinity];
  readonly seen: Pair = [0, 0];

  add(value: number, side: 0 | 1): void {
    this.least[side] = Math.min(this.least[side], value);
    this.most[side] = Math.max(this.most[side], value);
    this.seen[side]++;
  }
}

interface Argument {
  kinds: Map<string, Pair>;
  values: Map<Json, Pair>;
  given: Pair;
  number: Measure;
  length: Measure;
}

function kindOf(value: Json): string {
  if (typeof value === "string") {
    if (value === "") return "an empty string";
    return /[^\0-\x7f]/.test(value) ? "text beyond ASCII" : "ASCII text";
  }
  if (typeof value === "number") return Number.isInteger(value) ? "an integer" : "a fraction";
  if (Array.isArray(value)) return value.length === 0 ? "an empty array" : "an array";
  if (value === null) return "null";
  return typeof value === "boolean" ? "a boolean" : "an object";
}

export class Contrast {
  readonly total: Pair = [0, 0];
  readonly #arguments = new Map<string, Argument>();
  readonly #traits = new Map<string, Pair>();
  readonly #sessions = new Map<number, Pair>();
  readonly #size = new Measure();
  readonly #took = new Measure();
  readonly #idle = new Measure();
  readonly #order = new Measure();

  add(call: ObservedCall): void {
    const side = call.failure ? 1 : 0;
    const { params, id } = call.request;
    this.total[side]++;
    this.#size.add(call.size, side);
    this.#took.add(call.tookMs, side);
    this.#idle.add(call.idleMs, side);
    this.#order.add(this.total[0] + this.total[1], side);
    if (call.overlaps) count(this.#traits, "were sent while another request was under way", side);
    if (typeof id === "string") count(this.#traits, "have a string id", side);
    if (at(params, "_meta", "progressToken") !== undefined)
      count(this.#traits, "ask for progress", side);
    if (this.#sessions.size < MAX_VALUES || this.#sessions.has(call.session.id))
      count(this.#sessions, call.session.id, side);
    const given = objectAt(params, "arguments");
    for (const name in given) this.#addArgument(name, given[name] ?? null, side);
  }

  #addArgument(name: string, value: Json, side: 0 | 1): void {
    let argument = this.#arguments.get(name);
    if (!argument) {
      if (this.#arguments.size >= MAX_ARGUMENTS) return;
      argument = {
        kinds: new Map(),
        values: new Map(),
        given: [0, 0],
        number: new Measure(),
        length: new Measure(),
      };
      this.#arguments.set(name, argument);
    }
    argument.given[side]++;
    count(argument.kinds, kindOf(value), side);
    if (typeof value === "number") argument.number.add(value, side);
    if (typeof value === "string" || Array.isArray(value)) argument.length.add(value.length, side);
    const short =
      typeof value !== "object" && !(typeof value === "string" && value.length > LONGEST_VALUE);
    if (short && (argument.values.size < MAX_VALUES || argument.values.has(value)))
      count(argument.values, value, side);
  }

  /** What is true of every failing call and of no other, most telling first. */
  differences(): string[] {
    const [worked, failed] = this.total;
    if (worked === 0) return [];
    const only = ([w, f]: Pair) => w === 0 && f === failed;
    const keysOf = <Key>(map: Map<Key, Pair>) =>
      [...map].filter(([, pair]) => only(pair)).map(([key]) => key);
    // Among few calls, some value or measure would set them apart by chance.
    const enough = failed >= 2 && worked >= 3;
    const apart = ({ least, most, seen }: Measure, factor = 1) =>
      enough && seen[0] > 0 && seen[1] === failed && least[1] > most[0] * factor;

    const found = [...this.#arguments].flatMap(
      ([name, { given, kinds, values, number, length }]) => {
        const argument = brief(name, 40);
        if (only(given)) return `have the argument ${argument}`;
        if (given[0] === worked && given[1] === 0) return `lack the argument ${argument}`;
        const [kind] = keysOf(kinds);
        if (kind) return `have ${kind} as ${argument}`;
        if (isSecretName(name)) return [];
        const [value] = enough ? keysOf(values) : [];
        if (value !== undefined) return `have ${argument} set to ${brief(value)}`;
        if (apart(number))
          return `have ${argument} at ${number.least[1]} or more (the others at most ${number.most[0]})`;
        if (
          enough &&
          number.seen[0] > 0 &&
          number.seen[1] === failed &&
          number.most[1] < number.least[0]
        ) {
          return `have ${argument} at ${number.most[1]} or less (the others at least ${number.least[0]})`;
        }
        return apart(length, 1.2)
          ? `have ${argument} with a length of ${length.least[1]} or more (the others at most ${length.most[0]})`
          : [];
      },
    );
    if (found.length === 0 && apart(this.#size, 1.2)) {
      found.push(
        `are ${this.#size.least[1]} characters or longer (the others at most ${this.#size.most[0]})`,
      );
    }
    found.push(...keysOf(this.#traits));
    if (apart(this.#idle, 2) && this.#idle.least[1] >= 1000)
      found.push(`follow ${span(this.#idle.least[1])} or more of quiet`);
    if (apart(this.#took, 2) && this.#took.least[1] >= 1000)
      found.push(`took ${span(this.#took.least[1])} or longer`);
    if (enough && keysOf(this.#sessions).length > 0) found.push("belong to one session");
    else if (found.length === 0 && apart(this.#order))
      found.push("come after the last call that worked");
    return found;
  }
}
