/** The secrets met so far, their placeholders, and the search for them in plain text. */
import { PLACEHOLDER, placeholder } from "../../placeholders.ts";
import { SoughtSpellings, type Sought } from "./sought.ts";
import { replaceCutShort, withinBase64 } from "./spellings.ts";
import { isNumber } from "./words.ts";

/**
 * What a text is, which decides what is searched for in it. In `protocol` text, such as a member's
 * name, a word is the protocol's even if someone also uses it as a password. A `log` is judged by
 * no rule, so even a very short secret is replaced there.
 */
export type TextKind = "protocol" | "data" | "log";

const SHORTEST = { data: 6, log: 3 };
/** A word this long does not turn up inside another by chance. */
const LONG_WORD = 12;
/** Cookies and proofs can change with every request, so only the latest are searched for. */
const MOST_SEEN = 512;
const PLACEHOLDERS = new RegExp(PLACEHOLDER, "g");

export class KnownSecrets {
  readonly #placeholders = new Map<string, string>();
  /** Ours, and those that the input holds from an earlier redaction. */
  readonly #taken = new Set<string>();
  #serial = 0;
  readonly #sought = new SoughtSpellings();
  readonly #given = new Set<string>();
  readonly #seen = new Set<string>();

  /** Searches for it from now on. */
  add(secret: string, source: "given" | "seen"): void {
    if (this.#given.has(secret) || secret.length < SHORTEST.log || PLACEHOLDER.test(secret)) return;
    const wasSought = this.#seen.delete(secret);
    (source === "given" ? this.#given : this.#seen).add(secret);
    if (wasSought) return;
    this.#sought.add(secret, source === "given" ? withinBase64(secret) : []);
    const [oldest] = this.#seen;
    if (oldest === undefined || this.#seen.size <= MOST_SEEN) return;
    this.#seen.delete(oldest);
    this.#sought.delete(oldest);
  }

  /** The known secret that this is a spelling of. */
  spelledAs(text: string): string | undefined {
    return this.#sought.secretSpelled(text);
  }

  placeholderOf(secret: string): string {
    let found = this.#placeholders.get(secret);
    if (found !== undefined) return found;
    do found = placeholder(++this.#serial, isNumber(secret));
    while (this.#taken.has(found));
    this.#placeholders.set(secret, found);
    return found;
  }

  /** Keeps the placeholders in this text from being given to other secrets. */
  reserve(text: string): void {
    if (!PLACEHOLDER.test(text)) return;
    for (const [found] of text.matchAll(PLACEHOLDERS)) this.#taken.add(found);
  }

  mayBeIn(text: string): boolean {
    return this.#sought.candidatesIn(text).length > 0;
  }

  hide(text: string, context: TextKind): string {
    const shortest = context === "log" ? SHORTEST.log : SHORTEST.data;
    const candidates = text.length < shortest ? [] : this.#sought.candidatesIn(text);
    if (candidates.length === 0) return text;
    const usable = candidates
      .filter(({ secret }) => secret.length >= shortest)
      .filter((sought) => context !== "protocol" || !mayBeProtocol(sought));
    let result = text;
    for (const sought of usable) {
      if (result.includes(sought.spelling)) result = this.#replace(result, sought);
    }
    for (const { spelling, secret } of usable) {
      result = replaceCutShort(result, spelling, () => this.placeholderOf(secret));
    }
    return result;
  }

  #replace(text: string, sought: Sought): string {
    const { spelling, secret } = sought;
    const kept = [...text.matchAll(PLACEHOLDERS)];
    return text.replaceAll(spelling, (_, at: number) => {
      const end = at + spelling.length;
      const overlaps = kept.some(({ 0: { length }, index }) => index < end && at < index + length);
      return overlaps || isChance(text, at, sought) ? spelling : this.placeholderOf(secret);
    });
  }
}

/** A word, or a piece of a name such as `application/json`: letters and separators, and no digits. */
function mayBeProtocol({ spelling, wordLike }: Sought): boolean {
  return wordLike || (/[/.]/.test(spelling) && !/\d|[A-Z].?[A-Z]|[!#$%&*?@^~]/.test(spelling));
}

/** Whether a word or a number is only part of a longer one, or names a member or a URL's scheme. */
function isChance(text: string, at: number, { spelling, wordLike }: Sought): boolean {
  if (!wordLike) return false;
  const before = text.slice(Math.max(0, at - 3), at);
  const after = text.slice(at + spelling.length, at + spelling.length + 8);
  if (isNumber(spelling)) return /\d\.?$/.test(before) || /^\.?\d/.test(after);
  if (/^(:\/\/|\\*"\s*:)/.test(after)) return true;
  if (spelling.length >= LONG_WORD) return false;
  const joined = /[A-Za-z\d]$/.test(before) && !/(\\[nrt]|%[\dA-F]{2}|\dm)$/.test(before);
  return joined || /^[A-Za-z\d]/.test(after);
}
