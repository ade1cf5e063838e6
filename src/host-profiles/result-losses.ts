/** What a host's limits do to the results of tools. */
import { parseJson, type Json } from "../wire/json.ts";
import type { Loss, Predictors } from "./loss.ts";
import { textsOf, type ToolSample } from "./offer.ts";
import type { HostFacts } from "./profile.ts";

/** So much of the start of a result shows that the model got some of it. */
const START = 20;

function leavesOf(value: Json | undefined): string[] {
  if (typeof value !== "object") return [String(value ?? "")];
  return Object.values(value ?? {}).flatMap(leavesOf);
}

/** Hosts wrap a result, and write JSON in their own way, so this looks for each value in it. */
function holds(told: string, value: Json): boolean {
  const holdsText = (text: string): boolean => {
    const bare = text.trim();
    if (told.includes(bare) || told.includes(JSON.stringify(bare).slice(1, -1))) return true;
    const parsed = parseJson(bare);
    return parsed.ok && typeof parsed.value === "object" && holds(told, parsed.value);
  };
  return leavesOf(value).every(holdsText);
}

/** What is missing from the text that a model was told for a result. */
export function lostFromResult({ tool, result }: ToolSample, told: string): Loss[] {
  const texts = textsOf(result).filter((text) => text.trim() !== "");
  const parts = [
    { name: "text", value: texts.length > 0 ? texts : undefined },
    { name: "structuredContent", value: result.structuredContent },
  ].filter(({ value }) => leavesOf(value).some(Boolean));
  const missing = parts.filter(({ value = null }) => !holds(told, value));
  if (!missing[0]) return [];
  if (missing.length < parts.length) {
    const detail = `leaves out the ${missing[0].name}, which says more than the rest`;
    return [{ effect: "part of result dropped", tool, detail }];
  }
  const starts = parts.flatMap(({ value }) => leavesOf(value)).map((leaf) => leaf.slice(0, START));
  const some =
    starts.some((start) => start.trim().length > 4 && holds(told, start)) ||
    told.includes(starts[0] ?? "");
  return some
    ? [{ effect: "result cut", tool, detail: `cuts the result to about ${told.length} characters` }]
    : [{ effect: "result emptied", tool, detail: "gives the model nothing of the result" }];
}

/** What a host makes of a result before it looks at the size. */
function chosenText({ result }: ToolSample, prefers = "text"): string {
  const text = textsOf(result).join("\n");
  const json = JSON.stringify(result.structuredContent) ?? "";
  if (prefers === "both") return `${text}\n${json}`.trim();
  return prefers === "structured" ? json || text : text || json;
}

function cutTo(text: string, size: NonNullable<NonNullable<HostFacts["resultSize"]>["value"]>) {
  const lines = text.split("\n", size.lines).join("\n");
  if (lines.length <= size.characters) return lines;
  const end = size.wholeLines ? lines.lastIndexOf("\n", size.characters) : size.characters;
  return lines.slice(0, Math.max(0, end));
}

export const resultPredictors = {
  resultSize: ({ samples }, size, { facts }) =>
    samples.flatMap((sample) => {
      const whole = chosenText(sample, facts.prefers?.value);
      const told = size ? cutTo(whole, size) : whole;
      return told === whole ? [] : lostFromResult(sample, told);
    }),
  prefers: ({ samples }, prefers) =>
    samples.flatMap((sample) => lostFromResult(sample, chosenText(sample, prefers))),
  keepsStructuredAlone: ({ samples }, keeps) =>
    samples.flatMap((sample) =>
      keeps || textsOf(sample.result).length > 0 ? [] : lostFromResult(sample, ""),
    ),
} satisfies Partial<Predictors>;
