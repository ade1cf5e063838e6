/** Each step as a request of a `.http` file. */
import type { HttpExchange, StdioExchange } from "../../capture/exchange.ts";
import { PLACEHOLDER } from "../../placeholders.ts";
import { MEDIA } from "../../spec/names.ts";
import { NAME } from "../../version.ts";
import { sameName, type Header } from "../../wire/headers.ts";
import { isResponse, messagesIn } from "../../wire/jsonrpc.ts";
import { eventsIn, messagesReceived } from "../received.ts";
import type { RecordedStep } from "../recorded.ts";
import type { Part } from "../shell/words.ts";
import { hasSlot, partsOf } from "../slots.ts";
import { comment, spell, spellLine } from "./text.ts";

export interface Setting {
  steps: readonly RecordedStep[];
  /** The URL that `{{url}}` stands for. */
  endpoint: string | undefined;
  /** The assertion expects the last step to be turned away for its credentials. */
  expectsChallenge: boolean;
}

export function stepText(step: RecordedStep, index: number, setting: Setting): string {
  const { exchange } = step;
  const last = index === setting.steps.length - 1;
  return [
    `### Step ${index + 1}`,
    `# @name ${step.name}`,
    ...(step.pauseMs ? [`# @pause ${Math.ceil(step.pauseMs)}ms`] : []),
    ...(exchange.transport === "http"
      ? httpLines(step, exchange, last, setting)
      : stdioLines(step, exchange)),
  ].join("\n");
}

/** A step's text, with a variable for each slot. */
function piecesOf(text: string): Part[] {
  return partsOf(text).map((part) =>
    typeof part === "string" ? part : { variable: `${part.from}.response.${part.take}` },
  );
}

function httpLines(step: RecordedStep, exchange: HttpExchange, last: boolean, setting: Setting) {
  const { verb, url = "", headers, body } = step;
  const lines: string[] = [];
  if (step.open) lines.push("# @open");
  else if (!last && wasCutShort(exchange))
    lines.push(`# @close-after ${eventsIn(exchange).length}`);

  const secret = headers.filter(isCredential);
  const othersSignIn = () => setting.steps.some((other) => other.headers.some(isCredential));
  if (secret.length > 0) {
    lines.push(comment("Give with --header", secret.map(([name]) => name).join(", ")));
  } else if (
    last &&
    (setting.expectsChallenge || (exchange.response?.status === 401 && othersSignIn()))
  ) {
    lines.push("# @anonymous");
  }

  lines.push(`${spellLine([verb])} ${spell(hasSlot(url) ? piecesOf(url) : urlOf(url, setting))}`);
  for (const line of headers) {
    if (secret.includes(line) || isImplied(line, exchange)) continue;
    const value = isOwnHost(line, setting) ? [{ variable: "host" }] : piecesOf(line[1]);
    lines.push(`${spellLine([line[0]])}: ${spell(value)}`.trimEnd());
  }
  if (body) lines.push("", spellLine(piecesOf(body)));
  return lines;
}

function wasCutShort(exchange: HttpExchange): boolean {
  return exchange.ending === "client-closed" && !messagesReceived(exchange).some(isResponse);
}

/** A secret of the user's, or the placeholder that stands for one. */
function isCredential([name, value]: Header): boolean {
  if (hasSlot(value)) return false;
  // A token that a probe invented is the point of its exchange.
  const invented = value.includes(`${NAME}-`);
  return PLACEHOLDER.test(value) || (/^((proxy-)?authorization|cookie)$/i.test(name) && !invented);
}

/** Every HTTP client adds these, in this spelling. */
function isImplied([name, value]: Header, { request }: HttpExchange): boolean {
  if (name === "Content-Length") return value === String(Buffer.byteLength(request.body ?? ""));
  return name === "Host" && value === hostOf(request.url);
}

function isOwnHost([name, value]: Header, { endpoint }: Setting): boolean {
  return sameName(name, "host") && value === hostOf(endpoint ?? "");
}

function hostOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).host : undefined;
}

function urlOf(url: string, { endpoint = "" }: Setting): Part[] {
  const rest = url.slice(endpoint.length);
  if (endpoint && url.startsWith(endpoint) && /^($|[/?&])/.test(rest)) {
    return [{ variable: "url" }, rest];
  }
  const origin = URL.canParse(endpoint) ? new URL(endpoint).origin : undefined;
  return origin && url.startsWith(`${origin}/`)
    ? [{ variable: "origin" }, url.slice(origin.length)]
    : [url];
}

function stdioLines({ writes, open }: RecordedStep, exchange: StdioExchange): string[] {
  const lines: string[] = [];
  const asks = exchange.writes.flatMap(messagesIn).some(({ kind }) => kind === "request");
  // The server was still at work on it when the next line went out.
  if (open || (asks && !messagesReceived(exchange).some(isResponse))) lines.push("# @open");
  if (exchange.endsInput) lines.push("# @close-input");
  const whole = writes.at(-1)?.endsWith("\n") ?? true;
  if (!whole) lines.push("# @no-newline");
  lines.push("POST {{url}}", `Content-Type: ${MEDIA.json}`);
  const pieces = writes.flatMap((write, index): Part[] =>
    index < writes.length - 1
      ? [...piecesOf(write), { variable: "$flush" }]
      : piecesOf(whole ? write.slice(0, -1) : write),
  );
  // A blank line is something to send, where no body at all is not.
  if (writes.length > 0) lines.push("", spellLine(pieces) || '{{$literal ""}}');
  return lines;
}
