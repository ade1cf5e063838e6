/** One whole exchange with a server, for the small documents and forms of a login. */
import { once } from "node:events";
import http from "node:http";
import { decoded } from "../../capture/codings.ts";
import { MIB } from "../../files.ts";
import { fromRaw, type Header } from "../../wire/headers.ts";
import type { RequestHead } from "../passage.ts";
import type { Upstream } from "../upstream.ts";

export const MAX_LOGIN_BYTES = 4 * MIB;
const ANSWER_WITHIN_MS = 120_000;

export interface WholeResponse {
  status: number;
  statusText: string;
  headers: Header[];
  raw: Buffer;
  /** `raw` with its content coding undone, if we can undo it. */
  body: Buffer | undefined;
}

/** `connected` is called before the first byte leaves. */
export async function sendWhole(
  upstream: Upstream,
  { method, url, headers }: RequestHead,
  body: Buffer,
  connected: () => void,
): Promise<WholeResponse> {
  const socket = await upstream.connect();
  connected();
  try {
    const request = http.request({
      method,
      path: upstream.prefix + url.replace(/^https?:\/\/[^/]*/, ""),
      headers: [...headers, ...upstream.headers].flat(),
      createConnection: () => socket,
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    });
    request.on("error", () => {}).end(body);
    const [response] = (await once(request, "response")) as [http.IncomingMessage];
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of response as AsyncIterable<Buffer>) {
      pieces.push(piece);
      if ((size += piece.length) > MAX_LOGIN_BYTES)
        throw new Error(`its answer is larger than the limit of ${MAX_LOGIN_BYTES / MIB} MiB`);
    }
    const [raw, received] = [Buffer.concat(pieces), fromRaw(response.rawHeaders)];
    const { statusCode: status = 0, statusMessage: statusText = "" } = response;
    return { status, statusText, headers: received, raw, body: decoded(raw, received) };
  } finally {
    socket.destroy();
  }
}

/** The headers of a message whose body is now these bytes, whole and uncoded. */
export function reframed(headers: readonly Header[], body: Buffer): Header[] {
  const framing = /^(content-length|content-encoding|transfer-encoding|expect)$/i;
  return [...headers.filter(([name]) => !framing.test(name)), ["Content-Length", `${body.length}`]];
}

export function responseBytes(status: string, headers: readonly Header[], body: Buffer): Buffer {
  const lines = [`HTTP/1.1 ${status}`, ...headers.map((line) => line.join(": ")), "", ""];
  return Buffer.concat([Buffer.from(lines.join("\r\n"), "latin1"), body]);
}
