/**
 * The secrets of one server in a config. Names give few of them away (`X-Team`, `CONNECTION`, a
 * key in a URL's path), so here a value is secret unless it is plainly something else.
 */
import { existsSync } from "node:fs";
import { secretsIn } from "../capture/redact.ts";
import { isSecretName, swapInCommand } from "../capture/secrets.ts";
import { headersOf, isHttp, type Target } from "../client/target.ts";
import type { Report } from "../results/report.ts";
import { isObject, parseJson } from "../wire/json.ts";

type Named = [name: string, value: string];

/** Replacing a word, a number or a date would mangle the evidence wherever it stands. */
const PLAIN =
  /^([a-z]{1,12}|[A-Z]{1,8}|[\d.:-]{1,10}|[\d.]+:\d+|(application|text)\/[\w.+,; =/-]+)$/;

export function secretsOf(target: Target, taken: readonly Named[]): string[] {
  const own = isHttp(target)
    ? [
        ...secretsIn(headersOf(target), target.url),
        ...headersOf(target).flatMap(inValue),
        ...inUrl(target.url),
      ]
    : [...Object.entries(target.env ?? {}).flatMap(inValue), ...inCommand(target.command)];
  return [...new Set([...own, ...taken.flatMap(inValue)])].filter(Boolean);
}

function inValue([name, value]: Named): string[] {
  const parts = [...inUrl(value), ...inJson(value)];
  const token = /^[A-Za-z]{3,16} +(\S+)$/.exec(value)?.[1];
  if (isSecretName(name)) return [token ?? value, ...parts];
  if (PLAIN.test(value) || isPath(value) || /^https?:\/\//.test(value)) return parts;
  return [token && !PLAIN.test(token) ? token : value, ...parts];
}

function inCommand(command: readonly string[]): string[] {
  const found: string[] = [];
  swapInCommand(command, (secret) => (found.push(secret), secret));
  command.slice(1).forEach((word, index) => {
    const isHeader = /^(-H|--headers?)$/.test(command[index] ?? "");
    const isVariable = /^[A-Z][A-Z\d_]*=/.test(word);
    const [, name = "", value = ""] = /^([\w-]+)(?:=|: ?)(.+)$/s.exec(word) ?? [];
    if (isHeader || isVariable) found.push(...inValue([name, value]));
    // A word may be a whole line for a shell.
    const pieces = word.split(/[\s"']+/);
    swapInCommand(pieces, (secret) => (found.push(secret), secret));
    found.push(...inJson(word), ...pieces.flatMap(inArgument));
  });
  return found;
}

function inArgument(word: string): string[] {
  const value = word.replace(/^-*[\w-]+=(?=[^=])/, "");
  if (value.includes("://")) return inUrl(value);
  const isName = /^[-@./~]|\.[a-z]{1,4}$|@|\\/.test(value) || isPath(value);
  return !isName && isRandom(value) ? [value] : [];
}

function inUrl(text: string): string[] {
  if (!text.includes("://") || !URL.canParse(text)) return [];
  const { pathname, search, password } = new URL(text);
  const query = search
    .slice(1)
    .split("&")
    .map((pair) => pair.slice(pair.indexOf("=") + 1));
  return [
    ...secretsIn([], text),
    password,
    ...query.filter((value) => !PLAIN.test(value)),
    ...pathname.split("/").filter(isRandom),
  ];
}

/** Some servers take all their settings as one JSON text. */
function inJson(text: string): string[] {
  const parsed = text.startsWith("{") ? parseJson(text) : undefined;
  if (!parsed?.ok || !isObject(parsed.value)) return [];
  return Object.entries(parsed.value).flatMap(([name, value]) =>
    typeof value === "string" ? inValue([name, value]) : inJson(JSON.stringify(value)),
  );
}

/** Keys are long, and mix digits or capitals into their letters; names of things seldom do. */
function isRandom(word: string): boolean {
  const mixed = /\d[A-Za-z]|[A-Za-z]\d{2}|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]|\d{6}/.test(word);
  return word.length >= 16 && mixed;
}

function isPath(value: string): boolean {
  return /[/\\]/.test(value) && value.split(/[:;](?![\\/]{2}|\\)/).some((part) => existsSync(part));
}

/** The redactor leaves a very short secret where it could be a word. A log gets no such doubt. */
export function hideInLogs({ problem, results }: Report, secrets: readonly string[]): void {
  const short = secrets.filter(({ length }) => length > 2 && length < 6);
  for (const holder of [problem, ...results.map(({ evidence }) => evidence)]) {
    for (const secret of short) {
      if (holder?.stderr) holder.stderr = holder.stderr.replaceAll(secret, "REDACTED");
    }
  }
}
