/** Raw HTTP text and the output of `curl -v`, as people paste them into tickets. */
import { WitnessError } from "../../errors.ts";
import { MEDIA } from "../../spec/names.ts";
import { header, mediaType } from "../../wire/headers.ts";
import type { CaptureHeader, Frame } from "../frames.ts";
import { WHAT_WE_READ, type WholeCapture } from "../open.ts";
import { inCausalOrder, type Recorded } from "../order.ts";
import { captureHeader } from "../writer.ts";
import { bodyIn } from "./body.ts";
import type { CurlCommand } from "./command.ts";
import { findMessages, type Pasted, type PastedRequest, type PastedResponse } from "./messages.ts";

interface Pair {
  command?: CurlCommand;
  request?: PastedRequest;
  response?: PastedResponse;
}

export function readPasted(path: string, text: string): WholeCapture {
  const all = pair(findMessages(text));
  const pairs = all.filter(({ command, request, response }) => request ?? (command && response));
  if (pairs.length === 0) {
    throw all.some(({ response }) => response)
      ? new WitnessError(
          `${path} shows an HTTP response, but not its request.`,
          "Paste the request, or the curl command, above it.",
        )
      : new WitnessError(
          `${path} holds no HTTP message: no line is like "POST /mcp HTTP/1.1".`,
          WHAT_WE_READ,
        );
  }
  const exchanges = pairs.map(recorded);
  const warnings: string[] = [];
  const alone = all.filter(({ command, request }) => !command && !request).length;
  if (alone > 0)
    warnings.push(`Responses in ${path} that follow no request were left out: ${alone}.`);
  if (
    pairs.some(({ request, command }) => request?.verbose && request.method === "POST" && !command)
  ) {
    warnings.push(
      "curl -v does not show the body of a request. Paste the command above its output.",
    );
  }
  const described = captureHeader("text", {
    startedAt: new Date(0).toISOString(),
    redacted: false,
    blind: blindSpots(pairs),
  });
  return { header: described, frames: inCausalOrder(exchanges), warnings };
}

function pair(messages: Pasted[]): Pair[] {
  const pairs: Pair[] = [];
  for (const message of messages) {
    const last = pairs.at(-1);
    if (message.kind === "command") pairs.push({ command: message });
    else if (message.kind === "request") {
      if (last?.request?.method === "CONNECT")
        Object.assign(last, { request: message, response: undefined });
      else if (last && !last.request && !last.response) last.request = message;
      else pairs.push({ request: message, command: redirected(last) });
    } else if (message.status < 200) continue;
    else if (last && !last.response) last.response = message;
    else pairs.push({ response: message });
  }
  return pairs;
}

/** With `--location`, one command sends its body again after a 307 or a 308. */
function redirected(last: Pair | undefined): CurlCommand | undefined {
  return [307, 308].includes(last?.response?.status ?? 0) ? last?.command : undefined;
}

function recorded({ command, request, response }: Pair, index: number): Recorded {
  const stamp = { at: index, channel: index + 1 };
  const method = request?.method ?? command?.method ?? "";
  const headers = request?.headers ?? command?.headers ?? [];
  const shown = request && bodyIn(request.lines, headers);
  const sent = ["POST", "PUT", "PATCH"].includes(method) ? (shown ?? command?.body) : "";
  const stream = response !== undefined && mediaType(response.headers) === MEDIA.sse;
  const body = response?.status === 204 ? "" : response && bodyIn(response.lines, response.headers);
  const answer: Frame[] = [];
  if (response) {
    const { status, statusText } = response;
    answer.push({ ...stamp, kind: "response", status, statusText, headers: response.headers });
  }
  if (body) answer.push({ ...stamp, kind: "data", text: body });
  answer.push({
    ...stamp,
    kind: "end",
    how: body === undefined || stream ? "unknown" : "complete",
  });
  const url = request ? urlOf(request, command) : (command?.url ?? "");
  return {
    request: {
      ...stamp,
      kind: "request",
      method,
      url,
      httpVersion: request?.version,
      headers,
      text: sent,
    },
    answer,
    untimed: stream,
  };
}

function urlOf(
  { target, headers, secure }: PastedRequest,
  command: CurlCommand | undefined,
): string {
  if (/^https?:\/\//i.test(target)) return target;
  const scheme = secure || command?.url.startsWith("https:") ? "https" : "http";
  return `${scheme}://${header(headers, "host") ?? "unknown.invalid"}${target}`;
}

function blindSpots(pairs: Pair[]): CaptureHeader["blind"] {
  const blind: CaptureHeader["blind"] = ["timing", "credentials"];
  if (pairs.some(({ request }) => !request?.version?.startsWith("1"))) blind.push("header-case");
  // Whoever trims a request for a ticket drops Host first.
  const trimmed = ({ request, response }: Pair) =>
    !request ||
    !header(request.headers, "host") ||
    request.trimmed ||
    response?.trimmed ||
    response?.headers.length === 0;
  if (pairs.some(trimmed)) blind.push("headers");
  return blind;
}
