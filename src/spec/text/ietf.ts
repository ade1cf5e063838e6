/** Finds the statements in an RFC's plain text, and in the kramdown source of an Internet-Draft. */
import { type Statement, statementsOf } from "./markdown.ts";

function inSection(number: string, markdown: string): Statement[] {
  const anchor = `${/^\d/.test(number) ? "section" : "appendix"}-${number}`;
  return statementsOf(markdown).map(({ text }) => ({ text, anchor }));
}

/** A page's footer and the next page's header, with the last character before them. */
const PAGE_BREAK = /(\S)\n+.*\[Page \d+\]\n[\s\f]*(?:RFC \d+ .*\n+)?/g;
const HEADING = /^(?:Appendix )?((?:\d+|[A-Z])(?:\.\d+)*)\. +\S.*$/m;

export function rfcTextStatements(source: string): Statement[] {
  const text = source
    .replaceAll("\r", "")
    .replace(PAGE_BREAK, (_, last: string) => (/[.:]/.test(last) ? `${last}\n\n` : `${last}\n`))
    .replace(/(?<=\w-)\n +(?=\w)/g, "");
  const [, ...parts] = text.split(HEADING);
  return parts.flatMap((number, index) => {
    if (index % 2 === 1) return [];
    const body = (parts[index + 1] ?? "").replace(/^( +)o {2}/gm, "$1- ").replace(/^ {3}/gm, "");
    return inSection(number, body);
  });
}

/** Numbers the sections as the published draft does. Those after `--- back` are appendices. */
function sectionsOf(part: string, first: (count: number) => string) {
  const path: number[] = [];
  return part
    .split(/^(?=#+ )/m)
    .slice(1)
    .map((section) => {
      const [heading = "", ...lines] = section.split("\n");
      const depth = heading.indexOf(" ");
      path.splice(depth - 1, Infinity, (path[depth - 1] ?? 0) + 1);
      const number = [first(path[0] ?? 0), ...path.slice(1)].join(".");
      return { number, name: /\{#(.*)\}/.exec(heading)?.[1], body: lines.join("\n") };
    });
}

export function kramdownStatements(source: string): Statement[] {
  const [, middle = "", back = ""] = source
    .replaceAll("\r", "")
    .replace(/^(~~~|```)[^]*?^\1.*/gm, "")
    .split(/^--- (?:middle|back|fluff)$/m);
  const sections = [
    ...sectionsOf(middle, String),
    ...sectionsOf(back, (count) => String.fromCharCode(64 + count)),
  ];
  const reference = (_: string, target: string): string => {
    const number = sections.find(({ name }) => name === target)?.number;
    if (number === undefined) return `[${target}]`;
    return `${/^\d/.test(number) ? "Section" : "Appendix"} ${number}`;
  };
  return sections.flatMap(({ number, body }) =>
    inSection(number, body.replace(/\{\{[!?]?(.*?)\}\}/g, reference).replace(/^\{:.*|^: +/gm, "")),
  );
}
