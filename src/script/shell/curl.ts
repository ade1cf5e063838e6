/** Steps over HTTP as curl commands. */
import { eventsIn } from "../received.ts";
import type { RecordedRequest } from "../recorded.ts";
import { hasSlot } from "../slots.ts";
import { headerWords, type ExactHeaders } from "./curl-headers.ts";
import { assigned, filterFor, pipedThrough, takeFrom } from "./filters.ts";
import type { Variables } from "./variables.ts";
import { commandLines, fitsOneWord, printf, sleep, word } from "./words.ts";

export interface CurlContext {
  /** The URL that `$URL` stands for. */
  url: URL;
  variables: Variables;
  exact: ExactHeaders;
  /** Whether a step's answer is printed. Those of the last step and of open streams always are. */
  shows: (step: RecordedRequest) => boolean;
  /** A shell variable that names a folder for the answers. */
  saveIn?: string;
}

function urlWord(step: RecordedRequest, { url, variables }: CurlContext): string {
  if (hasSlot(step.url ?? "")) return `--url ${word(variables.partsOf(step.url ?? ""))}`;
  const other = new URL(step.exchange.request.url, url);
  const rest = other.pathname + other.search;
  if (other.origin !== url.origin) return word(variables.partsOf(other.href));
  if (rest === url.pathname + url.search) return '"$URL"';
  return word([{ variable: "ORIGIN" }, ...variables.partsOf(rest)]);
}

function curlWords(step: RecordedRequest, context: CurlContext): string[] {
  const { verb, body = "", exchange } = step;
  const { url } = exchange.request;
  const parts = context.variables.partsOf(body);
  const lingers = exchange.ending !== "complete" && exchange.response !== undefined;
  const seconds = step.open ? 60 : lingers && verb === "GET" ? 3 : 10;
  const hasBrackets = /[[\]{}]/.test(url);
  const command = `curl -sSi${hasBrackets ? "g" : ""}${step.open ? "N" : ""} -m ${seconds}`;
  const implied = verb === (body ? "POST" : "GET");
  const options = [
    ...(url.startsWith("https:") ? ["--http1.1"] : []),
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

export function curlLines(steps: readonly RecordedRequest[], context: CurlContext): string[] {
  const { saveIn, variables } = context;
  const lines: string[] = [];
  const streams: string[] = [];
  const atEnd: string[] = [];
  steps.forEach((step, index) => {
    const number = index + 1;
    const words = curlWords(step, context);
    const shown = number === steps.length || context.shows(step);
    const values = step.gives.map((issued) => {
      const variable = variables.declare(step, issued);
      const after = issued.kind === "endpoint" ? madeAbsolute(variable, step) : [];
      return { variable, filters: filterFor(issued), after };
    });
    lines.push(...sleep(step.pauseMs));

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
      lines.push(`STREAM_${number}=$!${only ? "" : "; sleep 1"}`);
    }
    for (const { variable, filters, after } of values) {
      lines.push(...takeFrom(file, variable, filters, step.open), ...after);
    }
    if (saveIn) return;
    if (shown && !step.open) lines.push(`cat ${file}; echo`);
    atEnd.push(`${step.open ? `cat ${file}; ` : ""}rm ${file}`);
  });
  if (streams.length > 0) lines.push(`sleep 1; kill ${streams.join(" ")} 2>/dev/null || true`);
  return [...lines, ...atEnd];
}
