/** Steps over HTTP as curl commands. */
import { header } from "../../wire/headers.ts";
import { eventsIn } from "../received.ts";
import { issuedKey, type RecordedRequest } from "../recorded.ts";
import { hasSlot } from "../slots.ts";
import { headerWords, type ExactHeaders } from "./curl-headers.ts";
import { assigned, filterFor, ofResponse, pipedThrough, takeFrom } from "./filters.ts";
import { atOnce, isHarmless, MOST_TRIES, sideBySide, untilStatus } from "./repeat.ts";
import type { ShellVariables } from "./variables.ts";
import { commandLines, fitsOneWord, printf, sleep, word, type Part } from "./words.ts";

export interface CurlContext {
  /** The URL that `$URL` stands for. */
  url: URL;
  variables: ShellVariables;
  exact: ExactHeaders;
  /** Whether a step's answer is printed. Those of the last step and of open streams always are. */
  shows: (step: RecordedRequest) => boolean;
  /** A shell variable that names a folder for the answers. */
  saveIn?: string;
  /** How many of the last request to send at once. */
  burst?: number;
  /** How many steps at the end to send side by side. */
  together?: number;
}

function urlWord(step: RecordedRequest, { url, variables }: CurlContext): string {
  if (hasSlot(step.url ?? "")) return `--url ${word(variables.partsOf(step.url ?? ""))}`;
  const other = new URL(step.exchange.request.url, url);
  const rest = other.pathname + other.search;
  if (other.origin !== url.origin) return word(variables.partsOf(other.href));
  if (rest === url.pathname + url.search) return '"$URL"';
  return word([{ variable: "ORIGIN" }, ...variables.partsOf(rest)]);
}

function curlWords(step: RecordedRequest, context: CurlContext, parts: Part[]): string[] {
  const { verb, body = "", exchange } = step;
  const { url } = exchange.request;
  const lingers = exchange.ending !== "complete" && exchange.response !== undefined;
  const seconds = step.open ? 60 : step.stalls || (lingers && verb === "GET") ? 3 : 10;
  const hasBrackets = /[[\]{}]/.test(url);
  const command = `curl -sSi${hasBrackets ? "g" : ""}${step.open ? "N" : ""} -m ${seconds}`;
  const implied = verb === (body ? "POST" : "GET");
  const options = [
    ...(url.startsWith("https:") ? ["--http1.1"] : []),
    // The recorded client asked for compression, and curl decodes it only when told to.
    ...(/gzip|deflate|br|zstd/i.test(header(step.headers, "accept-encoding") ?? "")
      ? ["--compressed"]
      : []),
    ...(verb === "HEAD" ? ["-I"] : implied ? [] : [`-X ${word(verb)}`]),
    urlWord(step, context),
    ...headerWords(step, context, parts.length > 1),
  ];
  if (!body) return [command, ...options];
  // After -d, a leading @ would name a file.
  const flag = body.startsWith("@") ? "--data-raw" : "-d";
  if (fitsOneWord(parts)) return [command, ...options, `${flag} ${word(parts)}`];
  return [...printf(parts), `| ${command}`, ...options, "--data-binary @-"];
}

/** An HTTP+SSE stream may name its endpoint relative to its own URL. */
function madeAbsolute(variable: string, { exchange }: RecordedRequest): string[] {
  const named = eventsIn(exchange).find(({ event }) => event === "endpoint")?.data ?? "";
  if (URL.canParse(named)) return [];
  if (named.startsWith("/")) return [`${variable}="$ORIGIN$${variable}"`];
  const base = named.startsWith("?") ? "${URL%%\\?*}" : "${URL%/*}/";
  return [`${variable}="${base}$${variable}"`];
}

/** A server throttles only after many requests. Each of them gets an id of its own. */
function repeatedLines(step: RecordedRequest, context: CurlContext): string[] | undefined {
  const { burst, saveIn, variables } = context;
  const status = step.exchange.response?.status;
  if (saveIn || !status || !(burst || status === 429) || !isHarmless(step.exchange)) return;
  const { body = "" } = step;
  const [, before, id = "0", after = ""] = /^(\{[^{]*?"id": ?)(\d{1,9})([,}].*)$/s.exec(body) ?? [];
  const parts = before
    ? [...variables.partsOf(before), { variable: "N" }, ...variables.partsOf(after)]
    : variables.partsOf(body);
  const words = curlWords(step, context, parts);
  return burst && fitsOneWord(parts)
    ? atOnce(words, status, burst, Number(id))
    : untilStatus(commandLines(words), status, MOST_TRIES, Number(id));
}

export function curlLines(steps: readonly RecordedRequest[], context: CurlContext): string[] {
  const { saveIn, variables } = context;
  const lines: string[] = [];
  const streams: string[] = [];
  const atEnd: string[] = [];
  /** A value on an open stream may only come in answer to a later step, so it is read when needed. */
  const unread = new Map<string, string[]>();
  const overlapping = context.together && !saveIn ? steps.slice(-context.together) : [];
  steps.forEach((step, index) => {
    const number = index + 1;
    for (const key of step.needs) {
      lines.push(...(unread.get(key) ?? []));
      unread.delete(key);
    }
    lines.push(...sleep(step.pauseMs));
    if (overlapping.includes(step)) return;
    const repeated = number === steps.length && repeatedLines(step, context);
    if (repeated) return void lines.push(...repeated);

    const words = curlWords(step, context, variables.partsOf(step.body ?? ""));
    const shown = number === steps.length || context.shows(step);
    const values = step.gives.map((issued) => {
      const variable = variables.declare(step, issued);
      const after = issued.kind === "endpoint" ? madeAbsolute(variable, step) : [];
      const filters = [...(step.verb === "GET" ? ofResponse(issued) : []), ...filterFor(issued)];
      return { key: issuedKey(step.name, issued), variable, filters, after };
    });

    const [only, second] = values;
    if (!saveIn && !step.open && !second && !(only && shown)) {
      const command = only
        ? assigned(only.variable, [...words, ...pipedThrough(only.filters)])
        : [...words, ...(shown ? [] : [">/dev/null"])];
      lines.push(...commandLines(command), ...(only?.after ?? []));
      if (shown && number < steps.length) lines.push("echo");
      return;
    }

    const file = saveIn ? `"$${saveIn}/${number}"` : `"$ANSWER_${number}"`;
    lines.push(...(saveIn ? (step.open ? [`: >${file}`] : []) : [`ANSWER_${number}=$(mktemp)`]));
    lines.push(...commandLines([...words, `>${file}${step.open ? " &" : ""}`]));
    if (step.open) {
      streams.push(`"$STREAM_${number}"`);
      const awaited = values.some(({ key }) => steps[index + 1]?.needs.includes(key));
      lines.push(`STREAM_${number}=$!${awaited ? "" : "; sleep 1"}`);
    }
    for (const { key, variable, filters, after } of values) {
      const reading = [...takeFrom(file, variable, filters, step.open), ...after];
      if (step.open) unread.set(key, reading);
      else lines.push(...reading);
    }
    if (saveIn) return;
    if (shown && !step.open) lines.push(`cat ${file}; echo`);
    atEnd.push(`${step.open ? `cat ${file}; ` : ""}rm ${file}`);
  });
  if (overlapping.length > 0) {
    const wordsOf = (step: RecordedRequest) =>
      curlWords(step, context, variables.partsOf(step.body ?? ""));
    lines.push(...sideBySide(overlapping.map((step) => [step.body ?? "", wordsOf(step)])));
  }
  if (streams.length > 0) lines.push(`sleep 1; kill ${streams.join(" ")} 2>/dev/null || true`);
  return [...lines, ...atEnd];
}
