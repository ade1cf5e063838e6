const MOST = 1000;

/** Keeps the answers of a function of a short text that recurs, such as a header's name. */
export function memo<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    const found = known.get(text);
    if (found !== undefined) return found;
    const value = compute(text);
    // A peer chooses the texts, so it could otherwise fill our memory.
    if (known.size >= MOST) known.clear();
    if (text.length <= 200) known.set(text, value);
    return value;
  };
}
