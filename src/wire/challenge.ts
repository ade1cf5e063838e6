/** The challenges in `WWW-Authenticate`. */
import { headerValues, type Header } from "./headers.ts";

export interface Challenge {
  /** In lower case, as are the names of the parameters. */
  scheme: string;
  params: Map<string, string>;
}

// Servers often leave a URL unquoted, and clients read it all the same.
const PART = /([\w!#$%&'*+.^`|~/-]+)(?:\s*(=+)\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,"]*)))?/g;

export function challengesIn(headers: readonly Header[]): Challenge[] {
  const challenges: Challenge[] = [];
  for (const value of headerValues(headers, "www-authenticate")) {
    for (const { 1: name = "", 2: equals, 3: quoted, 4: bare, index } of value.matchAll(PART)) {
      const startsItem =
        index === 0 ||
        value
          .slice(Math.max(0, index - 16), index)
          .trimEnd()
          .endsWith(",");
      if (equals) {
        challenges
          .at(-1)
          ?.params.set(name.toLowerCase(), quoted?.replace(/\\(.)/g, "$1") ?? bare ?? "");
      } else if (startsItem) challenges.push({ scheme: name.toLowerCase(), params: new Map() });
    }
  }
  return challenges;
}

/** A parameter of the Bearer challenge, or of whichever other challenge has it. */
export function challengeParam(headers: readonly Header[], name: string): string | undefined {
  const having = challengesIn(headers).filter(({ params }) => params.has(name));
  return (having.find(({ scheme }) => scheme === "bearer") ?? having[0])?.params.get(name);
}
