/** Joins a site to Node's HTTP server, and records what passes. */
import { isUtf8 } from "node:buffer";
import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { fromBuffer } from "../../../capture/bytes.ts";
import type { Channel, Tape } from "../../../capture/tape.ts";
import { fromRaw, header, type Header } from "../../../wire/headers.ts";
import { MAX_MESSAGE_BYTES } from "../../../wire/json.ts";
import { listen, type Allowed, type Listener } from "../../listen.ts";
import type { Chunk, HttpAnswer, IncomingRequest } from "../layer.ts";
import type { Server } from "../server.ts";
import { emptyAnswer } from "./answers.ts";
import { entryPath, siteOf, type Site } from "./site.ts";

export interface HttpOptions extends Allowed {
  port?: number;
  /** Where the traffic is recorded. */
  tape?: Pick<Tape, "open">;
}

/** Thrown from an `http` hook or a stream, it cuts the connection. */
export class ConnectionCut extends Error {}

export async function serveHttp(server: Server, options: HttpOptions = {}): Promise<Listener> {
  const site = siteOf(server, options);
  const listener = await listen(
    (incoming, outgoing) => exchange({ server, site, tape: options.tape }, incoming, outgoing),
    { port: options.port, path: entryPath(server), unguarded: true },
  );
  return { url: listener.url, close: () => server.close().then(() => listener.close()) };
}

const connections = new WeakMap<object, number>();
let connectionCount = 0;

async function exchange(
  { server, site, tape }: { server: Server; site: Site; tape?: Pick<Tape, "open"> },
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const over = new AbortController();
  setMaxListeners(0, over.signal);
  outgoing.on("close", () => over.abort());
  const bytes = await readBody(incoming);
  const { socket, method = "", httpVersion } = incoming;
  if (!connections.has(socket)) connections.set(socket, ++connectionCount);
  const request: IncomingRequest = {
    method,
    url: urlOf(incoming),
    headers: fromRaw(incoming.rawHeaders),
    // Decoding would mend broken UTF-8 silently. This text is refused as the bytes should be.
    body: !bytes ? "" : isUtf8(bytes) ? bytes.toString() : "\uFFFD",
    connection: connections.get(socket) ?? 0,
    signal: over.signal,
    server,
  };
  const channel = tape?.open();
  const { url, headers } = request;
  const sent = bytes && fromBuffer(bytes);
  channel?.({ kind: "request", method, url: url.href, httpVersion, headers, ...sent });

  let ended = false;
  const end = (how: "complete" | "client-closed" | "server-closed") => {
    if (!ended) channel?.({ kind: "end", how });
    ended = true;
  };
  over.signal.addEventListener("abort", () => end("client-closed"));
  try {
    const answer = bytes ? await site(request) : emptyAnswer(413);
    await send(answer, outgoing, (frame) => ended || channel?.(frame));
    end("complete");
  } catch (error) {
    end("server-closed");
    if (!(error instanceof ConnectionCut)) throw error;
    // What was written before the cut still arrives.
    socket.end(() => socket.destroy());
  }
}

function urlOf({ url = "/", socket }: IncomingMessage): URL {
  const base = `http://127.0.0.1:${socket.localPort}`;
  return new URL(url.startsWith("/") ? base + url : URL.canParse(url) ? url : base);
}

/** Undefined when it is over the limit. */
async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of incoming as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size <= MAX_MESSAGE_BYTES) pieces.push(piece);
  }
  return size <= MAX_MESSAGE_BYTES ? Buffer.concat(pieces) : undefined;
}

export function isStream(body: HttpAnswer["body"]): body is AsyncIterable<Chunk> {
  return typeof body === "object" && !Buffer.isBuffer(body);
}

async function send(answer: HttpAnswer, outgoing: ServerResponse, record: Channel): Promise<void> {
  const { status, statusText, body = "" } = answer;
  const framed = ["content-length", "transfer-encoding"].some((n) => header(answer.headers, n));
  const headers: Header[] =
    isStream(body) || framed || status === 204
      ? answer.headers
      : [...answer.headers, ["Content-Length", String(Buffer.byteLength(body))]];
  const recordData = (chunk: Chunk) => {
    if (chunk.length === 0) return;
    record({ kind: "data", ...(typeof chunk === "string" ? { text: chunk } : fromBuffer(chunk)) });
  };
  outgoing.writeHead(status, statusText, headers.flat());
  record({ kind: "response", status, headers });
  if (!isStream(body)) {
    recordData(body);
    outgoing.end(body);
    return;
  }
  outgoing.flushHeaders();
  for await (const chunk of body) {
    if (outgoing.destroyed) return;
    recordData(chunk);
    // Waiting for each write keeps a slow reader from filling our memory.
    await new Promise<void>((resolve) => {
      const done = () => (outgoing.off("close", done), resolve());
      outgoing.on("close", done).write(chunk, done);
    });
  }
  outgoing.end();
}
