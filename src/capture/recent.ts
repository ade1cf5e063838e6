/** A map that forgets the entries that were set longest ago, so that a long capture fits in memory. */
export class Recent<Key, Value> {
  // Two generations, since deleting a Map's oldest key again and again takes quadratic time.
  #young = new Map<Key, Value>();
  #old = new Map<Key, Value>();

  /** It keeps at least `limit` entries, and at most twice as many. */
  constructor(private readonly limit: number) {}

  get(key: Key): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: Key, value: Value): Value {
    if (this.#young.size >= this.limit && !this.#young.has(key)) {
      this.#old = this.#young;
      this.#young = new Map();
    }
    if (this.#old.size > 0) this.#old.delete(key);
    this.#young.set(key, value);
    return value;
  }

  /** The entry for a key, made if need be, and now the newest. */
  obtain(key: Key, make: () => Value): Value {
    return this.#young.get(key) ?? this.set(key, this.#old.get(key) ?? make());
  }

  delete(key: Key): void {
    if (!this.#young.delete(key)) this.#old.delete(key);
  }

  values(): Value[] {
    return [...this.#old.values(), ...this.#young.values()];
  }
}
