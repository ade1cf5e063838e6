import { readText } from "./files.ts";

const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*))/gm;

/** The variables of a `.env` file. Node's own reader is newer than the oldest Node we run on. */
export function readDotenv(path: string): Map<string, string> {
  const text = readText(path).replace(/\r\n?/g, "\n");
  return new Map(
    [...text.matchAll(ASSIGNMENT)].map(([, name = "", double, single, bare = ""]) => [
      name,
      double?.replace(/\\([n"\\])/g, (_, char: string) => (char === "n" ? "\n" : char)) ??
        single ??
        bare.replace(/(^|\s)#.*/, "").trim(),
    ]),
  );
}
