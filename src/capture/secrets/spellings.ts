/** How a known secret is found in text: escaped, encoded or cut short. */
import { isUtf8 } from "node:buffer";
import { isWordLike, looksRandom } from "./words.ts";

/** How much of a secret gives it away. Without an ellipsis, less might be an ordinary word. */
export const SHORTEST_PART = { marked: 8, bare: 12 };

/** The ways in which a secret is written in JSON, URLs, Base64 and shell lines, and among bytes that are not UTF-8. */
export function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inJson = JSON.stringify(secret).slice(1, -1);
  const spellings = new Set([
    secret,
    inJson,
    inJson.replaceAll("/", "\\/"),
    inJson.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`),
    encodeURIComponent(bytes.toString()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    bytes.length >= SHORTEST_PART.marked ? bytes.toString("base64") : "",
    bytes.toString("latin1"),
    secret.replaceAll("'", "'\\''"),
    passwordIn(secret),
    // A private key is printed line by line.
    ...secret.split(/\r?\n/).filter(looksRandom),
  ]);
  return [...spellings].filter((spelling) => spelling !== "");
}

/** How a secret reads within the Base64 of a longer text, at each of the three offsets. */
export function withinBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  if (bytes.length < SHORTEST_PART.bare) return [];
  return [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    // The characters at either end depend on the neighbouring bytes too.
    return encoded.slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + bytes.length) * 4) / 3),
    );
  });
}

/** The password within Basic credentials, or nothing. */
function passwordIn(credentials: string): string {
  const decoded = Buffer.from(credentials, "base64");
  if (decoded.toString("base64") !== credentials || !isUtf8(decoded)) return "";
  return /^[^:]*:(.{8,})$/.exec(decoded.toString())?.[1] ?? "";
}

/** With no ellipsis to mark a cut, words that a secret shares with the text are there by chance. */
const givesAway = (part: string) => part.length >= SHORTEST_PART.bare && !isWordLike(part);

/** Messages quote a peer in part, so a secret may break off at an ellipsis or at either end. */
export function replaceCutShort(text: string, spelling: string, placeholder: () => string): string {
  // Many an innocent URL begins like a secret one.
  if (spelling.length <= SHORTEST_PART.marked || spelling.includes("://")) return text;
  const opening = spelling.slice(0, SHORTEST_PART.marked);
  let result = text;
  for (let at = result.indexOf(opening); at !== -1; at = result.indexOf(opening, at + 1)) {
    let end = at + opening.length;
    while (end < result.length && result[end] === spelling[end - at]) end++;
    if (result[end] === "…" || (end === result.length && givesAway(result.slice(at)))) {
      result = result.slice(0, at) + placeholder() + result.slice(end);
    }
  }
  const from = result.startsWith("…") ? 1 : 0;
  const first = result.slice(from, from + SHORTEST_PART.bare);
  const tail = first.length === SHORTEST_PART.bare ? spelling.indexOf(first) : -1;
  if (tail === -1 || !result.startsWith(spelling.slice(tail), from)) return result;
  const rest = spelling.slice(tail);
  const goesOn = /^[a-z]{2}/.test(result.slice(rest.length - 1, rest.length + 1));
  if (from === 0 && (goesOn || !givesAway(rest))) return result;
  return result.slice(0, from) + placeholder() + result.slice(from + spelling.length - tail);
}
