/** Finds the statements in an RFC's XML source. */
import type { Statement } from "./markdown.ts";
import { splitSentences } from "./prose.ts";

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " " };

/** Numbers the sections as the published RFC does, by where each starts. */
function sectionsOf(xml: string): { number: string; name?: string; start: number; end: number }[] {
  const sections = [];
  const path = [0];
  const tags = [...xml.matchAll(/<(\/?)section\b([^>]*)>/g)];
  for (const [index, tag] of tags.entries()) {
    if (tag[1]) {
      path.pop();
      continue;
    }
    path.push((path.pop() ?? 0) + 1);
    sections.push({
      number: path.join("."),
      name: /anchor="([^"]*)"/.exec(tag[2] ?? "")?.[1],
      start: tag.index,
      end: tags[index + 1]?.index ?? xml.length,
    });
    path.push(0);
  }
  return sections;
}

export function rfcStatements(source: string, wanted?: readonly string[]): Statement[] {
  const xml = source.slice(source.indexOf("<middle>")).replace(/<!--[^]*?-->/g, "");
  const sections = sectionsOf(xml);
  const reference = (target: string): string => {
    const section = sections.find(({ name }) => name === target);
    return section ? `Section ${section.number}` : `[${target}]`;
  };
  const plain = (markup: string): string =>
    markup
      .replace(/<xref\b[^>]*?target="([^"]*)"[^>]*\/>/g, (_, target: string) => reference(target))
      .replace(/<[^>]*>/g, "")
      .replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity)
      .replace(/\s+/g, " ")
      .trim();
  return sections
    .filter(({ number }) => wanted?.includes(number) ?? true)
    .flatMap(({ number, start, end }) =>
      [...xml.slice(start, end).matchAll(/<t\b[^>]*>([^]*?)<\/t>/g)]
        .flatMap(([, markup = ""]) => splitSentences(plain(markup)))
        .map((text) => ({ text, anchor: `section-${number}` })),
    );
}
