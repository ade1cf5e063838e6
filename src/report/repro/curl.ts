/** HTTP exchanges as curl commands that send the same bytes. */
import type { HttpExchange } from "../../capture/exchange.ts";
import { header, isChunked, isToken, sameName } from "../../wire/headers.ts";
import { commandLines, printf, sleep, word, type Part } from "../../script/shell/words.ts";
import type { Carried, Variables } from "./variables.ts";

export interface CurlContext {
  /** The URL that `$URL` stands for. */
  url: URL;
  variables: Variables;
  /** A shell variable that names a folder for the answers. */
  saveIn?: string;
}

/** What curl sends unless it is told not to. */
const DEFAULTS = ["User-Agent", "Accept"];
const EXPECT_FROM_BYTES = 1024;
const SHORT_BODY = 58;

function urlWord(sent: string, { url, variables }: CurlContext): string {
  const endpoint = variables.endpoint(sent);
  if (endpoint) {
    const name = endpoint.variable;
    if (endpoint.value.startsWith("/")) return `"$ORIGIN$${name}"`;
    return endpoint.value.startsWith("?") ? `"\${URL%%\\?*}$${name}"` : `--url "$${name}"`;
  }
  const other = new URL(sent, url);
  const rest = other.pathname + other.search;
  if (other.origin !== url.origin) return word(variables.inText(other.href));
  if (rest === url.pathname + url.search) return '"$URL"';
  return word([{ variable: "ORIGIN" }, ...variables.inText(rest)]);
}

function headerWords({ request }: HttpExchange, context: CurlContext, body: Part[]): string[] {
  const headers = request.headers.filter(([name]) => isToken(name));
  const ownHost = new URL(request.url, context.url).host;
  const words = headers.flatMap(([name, value], index) => {
    if (sameName(name, "host")) {
      // Curl respells and moves a Host header, unless its own was removed first.
      const own = value === ownHost;
      if (own && name === "Host" && index === 0) return [];
      const sent = own && value === context.url.host ? { variable: "AUTHORITY" } : value;
      return ["-H Host:", `-H ${word([`${name}: `, sent], "latin1")}`];
    }
    if (sameName(name, "content-length")) {
      const curlWouldAdd = name === "Content-Length" && index === headers.length - 1;
      if (body.length > 1 || (curlWouldAdd && request.body)) return [];
      return `-H '${name.replaceAll("'", "")}: ${Buffer.byteLength(request.body ?? "")}'`;
    }
    if (value === "") return `-H ${word([`${name};`])}`;
    const [first = "", ...rest] = context.variables.inHeader(name, value);
    const parts = typeof first === "string" ? [`${name}: ${first}`] : [`${name}: `, first];
    return `-H ${word([...parts, ...rest], "latin1")}`;
  });
  const unwanted = [
    ...DEFAULTS,
    ...(request.body ? ["Content-Type"] : []),
    ...(isChunked(headers) || Buffer.byteLength(request.body ?? "") > EXPECT_FROM_BYTES
      ? ["Expect"]
      : []),
  ].filter((name) => header(headers, name) === undefined);
  return [...words, ...unwanted.map((name) => `-H ${name}:`)];
}

function curlWords(exchange: HttpExchange, context: CurlContext): string[] {
  const { method, url, body = "" } = exchange.request;
  const parts = context.variables.inJson(body);
  const lingers = exchange.ending !== "complete" && exchange.response !== undefined;
  const seconds = exchange.keptOpen ? 60 : lingers && method === "GET" ? 3 : 10;
  const implied = method === (body ? "POST" : "GET");
  const curl = [
    `curl -sSigN -m ${seconds}`,
    ...(url.startsWith("https:") ? ["--http1.1"] : []),
    ...(method === "HEAD" ? ["-I"] : implied ? [] : [`-X ${word(method)}`]),
    urlWord(url, context),
    ...headerWords(exchange, context, parts),
  ];
  if (!body) return curl;
  if (body.length <= SHORT_BODY && !body.includes("\n") && !body.includes("\0")) {
    return [...curl, `--data-raw ${word(parts)}`];
  }
  return [...printf(parts), `| ${curl[0]}`, ...curl.slice(1), "--data-binary @-"];
}

const takeFrom = (file: string, { variable, filter }: Carried) =>
  commandLines([`${variable}=$(cat ${file} |`, `${filter})`]);

/** The answer to the last step is printed, and so is each stream that stays open. */
export function curlLines(exchanges: readonly HttpExchange[], context: CurlContext): string[] {
  const lines: string[] = [];
  const streams: string[] = [];
  const scratch: string[] = [];
  exchanges.forEach((exchange, index) => {
    const words = curlWords(exchange, context);
    const carried = context.variables.carry(exchange, exchanges.slice(index + 1));
    const [only] = carried;
    const step = index + 1;
    lines.push(...sleep(exchange.pauseMs));
    if (!context.saveIn && !exchange.keptOpen && carried.length <= 1) {
      const [first = "", ...rest] = words;
      if (only)
        words.splice(0, Infinity, `${only.variable}=$(${first}`, ...rest, `| ${only.filter})`);
      else if (step < exchanges.length) words.push(">/dev/null");
      lines.push(...commandLines(words));
      return;
    }
    const file = context.saveIn ? `"$${context.saveIn}/${step}"` : `"$ANSWER_${step}"`;
    if (!context.saveIn) {
      lines.push(`ANSWER_${step}=$(mktemp)`);
      scratch.push(...(exchange.keptOpen ? [`cat ${file}`] : []), `rm ${file}`);
    }
    lines.push(...commandLines([...words, `>${file}${exchange.keptOpen ? " &" : ""}`]));
    if (exchange.keptOpen) {
      streams.push(`"$STREAM_${step}"`);
      lines.push(`STREAM_${step}=$!; sleep 1`);
    }
    lines.push(...carried.flatMap((value) => takeFrom(file, value)));
  });
  if (streams.length > 0) lines.push(`sleep 1; kill ${streams.join(" ")} 2>/dev/null || true`);
  return [...lines, ...scratch];
}
