/** The spellings that are searched for, indexed so that a search costs the same however many. */
import { spellingsOf, SHORTEST_PART } from "./spellings.ts";
import { isWordLike } from "./words.ts";

export interface Sought {
  spelling: string;
  secret: string;
  wordLike: boolean;
  /** Letters and digits near its start, which stay the same however it is escaped or cut. */
  anchor: string;
}

/** Anchors are filed under this many of their first characters. */
const KEY_LENGTH = 4;
const BUCKETS = 1 << 22;

function hashAt(text: string, from: number, length: number): number {
  let hash = 0;
  for (let at = from; at < from + length; at++)
    hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
  return (hash >>> 8) % BUCKETS;
}

/** Up to this many spellings, it is quicker to look for each than to walk through the text. */
const FEW = 32;

export class SoughtSpellings {
  readonly #bySecret = new Map<string, Sought[]>();
  readonly #bySpelling = new Map<string, Sought[]>();
  readonly #byAnchor = new Map<number, Sought[]>();
  /** Their anchors are too short to be filed. */
  #unfiled: Sought[] = [];
  /** By hash, how many stretches within the spellings could begin a text that was cut short. */
  #stretches: Uint16Array | undefined;

  add(secret: string, moreSpellings: string[] = []): void {
    const all = [...new Set([...spellingsOf(secret), ...moreSpellings])].map((spelling): Sought => {
      const runs = spelling.slice(0, SHORTEST_PART.marked).split(/[^A-Za-z0-9]/);
      const anchor = runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
      return { spelling, secret, wordLike: isWordLike(spelling), anchor };
    });
    this.#bySecret.set(secret, all);
    for (const sought of all) this.#file(sought, 1);
  }

  delete(secret: string): void {
    for (const sought of this.#bySecret.get(secret) ?? []) this.#file(sought, -1);
    this.#bySecret.delete(secret);
  }

  secretSpelled(spelling: string): string | undefined {
    const [first] = this.#bySpelling.get(spelling) ?? [];
    return first?.secret;
  }

  /** Those whose anchor is in the text. */
  #anchoredIn(text: string): Sought[] {
    const near = this.#bySpelling.size <= FEW ? this.#all() : this.#filedNear(text);
    return near.filter(({ anchor }) => text.includes(anchor));
  }

  /** Those that the text may hold, whole or cut short. Longest first. */
  candidatesIn(text: string): Sought[] {
    if (this.#bySecret.size === 0) return [];
    const from = text.startsWith("…") ? 1 : 0;
    const start = text.slice(from, from + SHORTEST_PART.bare);
    const mayBeTail =
      start.length === SHORTEST_PART.bare && this.#stretches?.[hashAt(start, 0, start.length)];
    const tails = mayBeTail ? this.#all().filter(({ spelling }) => spelling.includes(start)) : [];
    const found = new Set([...this.#anchoredIn(text), ...tails]);
    return [...found].sort((a, b) => b.spelling.length - a.spelling.length);
  }

  #all(): Sought[] {
    const all: Sought[] = [];
    for (const spellings of this.#bySecret.values()) all.push(...spellings);
    return all;
  }

  #filedNear(text: string): Sought[] {
    const groups = new Set([this.#unfiled]);
    for (let at = 0; at + KEY_LENGTH <= text.length; at++) {
      const group = this.#byAnchor.get(hashAt(text, at, KEY_LENGTH));
      if (group) groups.add(group);
    }
    return [...groups].flat();
  }

  #file(sought: Sought, change: 1 | -1): void {
    const { spelling, anchor } = sought;
    const changed = (group: Sought[] = []) =>
      change === 1 ? [...group, sought] : group.filter((other) => other !== sought);
    const update = <Key>(index: Map<Key, Sought[]>, key: Key) => {
      const group = changed(index.get(key));
      if (group.length > 0) index.set(key, group);
      else index.delete(key);
    };
    update(this.#bySpelling, spelling);
    if (anchor.length >= KEY_LENGTH) update(this.#byAnchor, hashAt(anchor, 0, KEY_LENGTH));
    else this.#unfiled = changed(this.#unfiled);
    const stretches = (this.#stretches ??= new Uint16Array(BUCKETS));
    for (let at = 0; at + SHORTEST_PART.bare <= spelling.length; at++) {
      const hash = hashAt(spelling, at, SHORTEST_PART.bare);
      stretches[hash] = (stretches[hash] ?? 0) + change;
    }
  }
}
