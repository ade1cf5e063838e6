import type { Level } from "../clause.ts";

const KEYWORDS: [Level, RegExp][] = [
  ["MUST", /\b(MUST|SHALL|REQUIRED)\b/],
  ["SHOULD", /\b(SHOULD|RECOMMENDED)\b/],
  ["MAY", /\b(MAY|OPTIONAL)\b/],
];

/** The level of the strongest keyword in a sentence. */
export function levelOf(sentence: string): Level | undefined {
  return KEYWORDS.find(([, keyword]) => keyword.test(sentence))?.[0];
}

const BOUNDARY = /(?<=[.!?][)"]?)(?<!\b(?:e\.g|i\.e|vs|cf)\.) (?=[A-Z`"(])/;

/** Splits a paragraph whose white space is already single spaces. */
export function splitSentences(paragraph: string): string[] {
  return paragraph.split(BOUNDARY).filter((sentence) => /\w/.test(sentence));
}
