/** The HTTP answers that both HTTP transports give. */
import { PassThrough } from "node:stream";
import { ERROR, MEDIA } from "../../../spec/names.ts";
import { acceptedTypes, header, mediaType, type Header } from "../../../wire/headers.ts";
import { messagesIn } from "../../../wire/jsonrpc.ts";
import type { HttpAnswer, IncomingRequest } from "../layer.ts";
import { errorResponse, isId } from "../rpc.ts";
import { spell } from "../server.ts";

export function jsonAnswer(status: number, body: string, headers: Header[] = []): HttpAnswer {
  return { status, headers: [["Content-Type", MEDIA.json], ...headers], body };
}

export function emptyAnswer(status: number, headers: Header[] = []): HttpAnswer {
  return { status, headers };
}

/** An HTTP error with a JSON-RPC error in its body, under the request's id if it has one. */
export function refusal(
  request: IncomingRequest,
  status: number,
  why: string,
  code: number = ERROR.invalidRequest,
): HttpAnswer {
  const [message, ...others] = messagesIn(request.body);
  const id = message?.kind === "request" && others.length === 0 ? message.id : undefined;
  const route = { transport: "http", http: request, deliver() {} } as const;
  const context = request.server.context(route, message);
  const [body = ""] = spell(errorResponse(isId(id) ? id : undefined, code, why), context);
  return jsonAnswer(status, body);
}

export function notAllowed(allowed: string): HttpAnswer {
  return emptyAnswer(405, [["Allow", allowed]]);
}

export function accepts({ headers }: IncomingRequest, type: string): boolean {
  const ranges = acceptedTypes(headers);
  const wildcards = ["*/*", type.replace(/\/.*/, "/*")];
  return ranges.length === 0 || ranges.some((r) => r === type || wildcards.includes(r));
}

/** The refusal of a body that is not plain JSON. */
export function unsupportedBody(request: IncomingRequest): HttpAnswer | undefined {
  const coding = header(request.headers, "content-encoding") ?? "identity";
  if (mediaType(request.headers) === MEDIA.json && coding === "identity") return undefined;
  return refusal(request, 415, `Send the body as ${MEDIA.json}, with no content coding.`);
}

export interface OpenStream {
  answer: HttpAnswer;
  write(text: string): void;
  end(): void;
}

/** An SSE answer that lasts until it is ended or the client leaves. */
export function openStream({ signal, server }: IncomingRequest): OpenStream {
  const body = new PassThrough({ objectMode: true });
  const write = (text: string) => {
    if (body.writable) body.write(text);
  };
  const { keepAliveMs } = server.definition.http;
  const timer = keepAliveMs > 0 ? setInterval(write, keepAliveMs, ": keep-alive\n\n") : undefined;
  const end = () => {
    clearInterval(timer);
    body.end();
  };
  if (signal.aborted) end();
  signal.addEventListener("abort", end);
  const headers: Header[] = [
    ["Content-Type", MEDIA.sse],
    ["Cache-Control", "no-cache"],
    ["X-Accel-Buffering", "no"],
  ];
  return { answer: { status: 200, headers, body }, write, end };
}
