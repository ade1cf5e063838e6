/** Each step of an exchange as a request of a `.http` file. */
import type { Exchange, HttpExchange, StdioExchange } from "../capture/exchange.ts";
import { PLACEHOLDER } from "../placeholders.ts";
import { MEDIA } from "../spec/names.ts";
import { NAME } from "../version.ts";
import { sameName, type Header } from "../wire/headers.ts";
import { isResponse, messagesIn } from "../wire/jsonrpc.ts";
import {
  answersOf,
  eventsOf,
  linkedBody,
  linkedHeader,
  linkedUrl,
  stepName,
} from "./fixture-links.ts";
import { comment, spell, spellLine, type Piece } from "./fixture-text.ts";

export interface Setting {
  steps: readonly Exchange[];
  /** The URL that `{{url}}` stands for. */
  endpoint: string | undefined;
  /** The assertion expects the last step to be turned away for its credentials. */
  expectsChallenge: boolean;
}

export function stepText(step: Exchange, index: number, setting: Setting): string {
  const earlier = setting.steps.slice(0, index);
  const lines = [`### Step ${index + 1}`, `# @name ${stepName(index)}`];
  if (step.pauseMs) lines.push(`# @pause ${Math.ceil(step.pauseMs)}ms`);
  const last = index === setting.steps.length - 1;
  lines.push(
    ...(step.transport === "http"
      ? httpLines(step, earlier, last, setting)
      : stdioLines(step, earlier)),
  );
  return lines.join("\n");
}

function httpLines(step: HttpExchange, earlier: Exchange[], last: boolean, setting: Setting) {
  const { method, headers, body } = step.request;
  const lines: string[] = [];
  if (step.keptOpen) lines.push("# @open");
  else if (!last && wasCutShort(step)) lines.push(`# @close-after ${eventsOf(step).length}`);

  const secret = headers.filter((line) => isCredential(line, earlier));
  const othersSignIn = setting.steps.some(
    (other) => other.transport === "http" && other.request.headers.some((h) => isCredential(h, [])),
  );
  if (secret.length > 0) {
    lines.push(comment("Give with --header", secret.map(([name]) => name).join(", ")));
  } else if (
    last &&
    (setting.expectsChallenge || (othersSignIn && step.response?.status === 401))
  ) {
    lines.push("# @anonymous");
  }

  const url = linkedUrl(step, earlier);
  lines.push(`${spellLine([method])} ${spell(url ? [url] : urlOf(step.request.url, setting))}`);
  for (const line of headers) {
    if (secret.includes(line) || isImplied(line, step)) continue;
    const value = isOwnHost(line, setting) ? [{ variable: "host" }] : linkedHeader(line, earlier);
    lines.push(`${spellLine([line[0]])}: ${spell(value)}`.trimEnd());
  }
  if (body) lines.push("", spellLine(linkedBody(body, earlier)));
  return lines;
}

function wasCutShort(step: HttpExchange): boolean {
  return step.ending === "client-closed" && !answersOf(step).some(isResponse);
}

/** A secret of the user's, or the placeholder that stands for one. */
function isCredential(line: Header, earlier: readonly Exchange[]): boolean {
  if (linkedHeader(line, earlier).some((piece) => typeof piece !== "string")) return false;
  const [name, value] = line;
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

function urlOf(url: string, { endpoint = "" }: Setting): Piece[] {
  const rest = url.slice(endpoint.length);
  if (endpoint && url.startsWith(endpoint) && /^($|[/?&])/.test(rest)) {
    return [{ variable: "url" }, rest];
  }
  const origin = URL.canParse(endpoint) ? new URL(endpoint).origin : undefined;
  return origin && url.startsWith(`${origin}/`)
    ? [{ variable: "origin" }, url.slice(origin.length)]
    : [url];
}

function stdioLines({ writes, lines: answered }: StdioExchange, earlier: Exchange[]): string[] {
  const lines: string[] = [];
  const asks = writes.flatMap(messagesIn).some(({ kind }) => kind === "request");
  // The server was still at work on it when the next line went out.
  if (asks && !answered.flatMap(messagesIn).some(isResponse)) lines.push("# @open");
  const whole = writes.at(-1)?.endsWith("\n") ?? true;
  if (!whole) lines.push("# @no-newline");
  lines.push("POST {{url}}", `Content-Type: ${MEDIA.json}`);
  const pieces = writes.flatMap((write, index): Piece[] =>
    index < writes.length - 1
      ? [...linkedBody(write, earlier), { variable: "$flush" }]
      : linkedBody(whole ? write.slice(0, -1) : write, earlier),
  );
  // A blank line is something to send, where no body at all is not.
  if (writes.length > 0) lines.push("", spellLine(pieces) || '{{$literal ""}}');
  return lines;
}
