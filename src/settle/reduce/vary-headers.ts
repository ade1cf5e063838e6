/** Writes a header list that is the by-hand one but for the chosen differences of the client's. */
import { isChunked, type Header } from "../../wire/headers.ts";
import { brief } from "../../wire/json.ts";
import type { Difference, DifferenceKind, Take } from "./difference.ts";
import { SLOT } from "../../script/slots.ts";

export interface HeaderSides {
  client: Header[];
  /** What the by-hand client would send with the client's body. */
  expected: Header[];
  /** What it would send with the varied body, which mirrored headers must follow. */
  hand: Header[];
  /** Whether a header that the client's list lacks was really not sent. */
  shows(name: string): boolean;
}

const ORDER: Difference = {
  key: "header-order",
  kind: "header-order",
  description: "the headers are in another order",
};
const CHUNKED: Difference = {
  key: "chunked",
  kind: "chunked",
  description: "the body is chunked (Transfer-Encoding: chunked), with no Content-Length",
};

/** The two ways to frame a body take each other's place. */
const slotOf = ([name]: Header) =>
  name.toLowerCase().replace(/^transfer-encoding$/, "content-length");

export function varyHeaders(sides: HeaderSides, take: Take): Header[] {
  const { client, expected, hand } = sides;
  const slots = [...new Set([...hand, ...expected, ...client].map(slotOf))];
  const lines = slots.flatMap((slot) => varySlot(slot, sides, take));
  const rank = (line: Header) => slots.indexOf(slotOf(line));
  const reordered = client.some((line, at) => rank(client[at - 1] ?? line) > rank(line));
  if (!reordered || !take(ORDER)) return lines;

  const places = client.map(slotOf);
  const placed = lines.map((line) => {
    const place = places.indexOf(slotOf(line));
    if (place !== -1) places[place] = "";
    return { line, place: place === -1 && slotOf(line) !== "host" ? places.length : place };
  });
  return placed.sort((a, b) => a.place - b.place).map(({ line }) => line);
}

function varySlot(slot: string, sides: HeaderSides, take: Take): Header[] {
  const [theirs = [], expected = [], ours = []] = [sides.client, sides.expected, sides.hand].map(
    (headers) => headers.filter((line) => slotOf(line) === slot),
  );
  const about = (kind: DifferenceKind, name: string, what: string): Difference => ({
    key: `${kind} ${slot} ${kind === "header-added" ? "" : what}`,
    kind,
    description: `the ${name} header ${what}`,
    subject: slot,
  });
  const [[spelled] = []] = theirs;
  const [[usual] = []] = expected;
  if (spelled === undefined) {
    const missing = usual !== undefined && sides.shows(slot);
    return missing && take(about("header-missing", usual, "is missing")) ? [] : ours;
  }
  if (slot === "content-length" && isChunked(theirs)) return take(CHUNKED) ? theirs : ours;
  if (usual === undefined) {
    return take(about("header-added", spelled, `is present, as ${show(theirs)}`)) ? theirs : ours;
  }
  const recased =
    theirs.some(([name]) => name !== usual) &&
    take(about("header-case", usual, `is spelled ${spelled}, ${caseOf(spelled)}`));
  const twice = theirs.length > 1 ? `is sent ${theirs.length} times, as` : "is";
  const differs = theirs.length > 1 || theirs[0]?.[1] !== expected[0]?.[1];
  const changed =
    differs &&
    take(about("header-value", usual, `${twice} ${show(theirs)}, not ${show(expected)}`));
  return (changed ? theirs : ours).map(([, value], at) => [
    recased ? (theirs[at]?.[0] ?? spelled) : usual,
    value,
  ]);
}

function caseOf(name: string): string {
  if (name === name.toLowerCase()) return "in lower case";
  return name === name.toUpperCase() ? "in upper case" : "in another case";
}

const SLOT_WORDS: [string, string][] = [
  [SLOT.session, "<the session id>"],
  [SLOT.lowerSession, "<the session id in lower case>"],
  [SLOT.upperSession, "<the session id in upper case>"],
  [SLOT.version, "<the negotiated version>"],
  [SLOT.credential, "<the credential>"],
  [SLOT.host, "<the host>"],
  [SLOT.length, "<the length>"],
];

function show(lines: Header[]): string {
  const words = (value: string) =>
    SLOT_WORDS.reduce((text, pair) => text.replaceAll(...pair), value);
  return lines.map(([, value]) => brief(words(value), 120)).join(" and ");
}
