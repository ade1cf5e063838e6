/** The `-H` options of a curl command. What curl sends by itself is left to it, unless it matters. */
import type { Exchange, HttpExchange } from "../../capture/exchange.ts";
import { header, isChunked, isToken, sameName } from "../../wire/headers.ts";
import type { RecordedRequest } from "../recorded.ts";
import { hasSlot } from "../slots.ts";
import type { ShellVariables } from "./variables.ts";
import { word } from "./words.ts";

/** The headers that curl manages, as it spells them. */
const MANAGED = ["Host", "Content-Length", "Connection", "User-Agent", "Accept", "Expect"] as const;

/** The managed headers that must go out as recorded, or stay out as recorded. */
export type ExactHeaders = ReadonlySet<(typeof MANAGED)[number]>;

export const ALL_EXACT: ExactHeaders = new Set(MANAGED);

const requestsOf = (exchanges: readonly Exchange[]) =>
  exchanges.filter((exchange) => exchange.transport === "http");

/** Which of them may be the cause: those in which the control differs, or else the unusual ones. */
export function decidingHeaders(
  trial: readonly HttpExchange[],
  control: readonly Exchange[] = [],
): ExactHeaders {
  const others = requestsOf(control);
  const [last, counterpart] = [trial.at(-1), others.at(-1)];
  if (!last) return new Set();
  if (!counterpart) return new Set(MANAGED.filter((name) => mayExplainRefusal(last, name)));
  if (String(orderOf(last, counterpart)) !== String(orderOf(counterpart, last))) return ALL_EXACT;
  return new Set(MANAGED.filter((name) => formsOf(trial, name) !== formsOf(others, name)));
}

/** The names that both requests have, in the order of the first. */
function orderOf({ request }: HttpExchange, other: HttpExchange): string[] {
  const names = new Set(request.headers.map(([name]) => name.toLowerCase()));
  return [...names].filter((name) => header(other.request.headers, name) !== undefined);
}

/** The ways in which a session writes a header. A length counts by its name alone. */
function formsOf(exchanges: readonly HttpExchange[], name: string): string {
  const lines = exchanges.flatMap(({ request }) =>
    request.headers.filter(([sent]) => sameName(sent, name)),
  );
  const forms = lines.map((line) => (name === "Content-Length" ? line[0] : line.join(": ")));
  return [...new Set(forms)].sort().join("\n");
}

function mayExplainRefusal({ request, response }: HttpExchange, name: string): boolean {
  if (response && response.status < 400) return false;
  // Firewalls turn away a client that has no name.
  const blocked = response?.status === 403 && !header(response.headers, "www-authenticate");
  if (name === "User-Agent") return blocked || /agent/i.test(response?.body ?? "");
  return request.headers.some(([sent]) => sameName(sent, name) && sent !== name);
}

interface HeaderContext {
  url: URL;
  variables: ShellVariables;
  exact: ExactHeaders;
}

/** Curl asks before it sends a body that is chunked or this long. Older versions ask from 1 KiB. */
const EXPECT_FROM_BYTES = 1024;

/** `varies` says that the body holds a variable, so that only curl can know its length. */
export function headerWords(step: RecordedRequest, context: HeaderContext, varies: boolean) {
  const { exact, variables } = context;
  const { method, url, body = "" } = step.exchange.request;
  const headers = step.headers.filter(([name]) => isToken(name));
  const ownHost = new URL(url, context.url).host;
  const bytes = Buffer.byteLength(body);

  const words = headers.flatMap(([name, value], index) => {
    if (sameName(name, "host")) {
      const own = value === ownHost;
      const asCurlDoes = name === "Host" && index === 0;
      if (own && (asCurlDoes || !exact.has("Host"))) return [];
      const sent = own && value === context.url.host ? { variable: "AUTHORITY" } : value;
      const option = `-H ${word([`${name}: `, sent], "latin1")}`;
      // Curl respells and moves a Host header, unless its own was removed first.
      return asCurlDoes ? option : ["-H Host:", option];
    }
    if (sameName(name, "content-length")) {
      const asCurlDoes = name === "Content-Length" && index === headers.length - 1 && bytes > 0;
      const needed = exact.has("Content-Length") || (bytes === 0 && method === "POST");
      return varies || asCurlDoes || !needed ? [] : `-H ${word([`${name}: ${bytes}`])}`;
    }
    // Every HTTP/1.1 connection is kept alive unless one side says otherwise.
    const implied = sameName(name, "connection") && /^keep-alive$/i.test(value);
    if (implied && !exact.has("Connection")) return [];
    if (value === "") return `-H ${word([`${name};`])}`;
    const hint = sameName(name, "authorization") ? "TOKEN" : name;
    return `-H ${word([`${name}: `, ...variables.partsOf(value, hint)], "latin1")}`;
  });

  const unwanted = Object.entries({
    "User-Agent": exact.has("User-Agent"),
    // MCP gives Accept a meaning on these two methods, except at an HTTP+SSE endpoint.
    Accept: exact.has("Accept") || (/^(POST|GET)$/.test(method) && !hasSlot(step.url ?? "")),
    "Content-Type": bytes > 0,
    Expect: isChunked(headers) || bytes > EXPECT_FROM_BYTES,
  }).filter(([name, matters]) => matters && header(headers, name) === undefined);
  return [...words, ...unwanted.map(([name]) => `-H ${name}:`)];
}
