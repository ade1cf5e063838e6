/**
 * The server that gives recorded answers. The bundle's `server.mjs` holds the source of `playback`
 * and `main`, so those two may use nothing from outside their own bodies but Node's globals.
 */
import type * as http from "node:http";
import type * as readline from "node:readline";
import type * as zlib from "node:zlib";
import type { Header } from "../../wire/headers.ts";
import type { Json } from "../../wire/json.ts";

/** These stand in an answer's text for values that differ from run to run. */
export const BLANK = { id: "@@ID@@", token: "@@PROGRESS_TOKEN@@", origin: "@@ORIGIN@@" } as const;

/** What tells one request from another. */
export interface RequestKey {
  /** A JSON-RPC method; else `GET`, `DELETE`, or `reply` for a response of the client's. */
  method: string;
  /** Its name, URI or cursor. */
  subject?: string;
}

export interface ServedPart {
  text: string;
  afterMs?: number;
  /** It is sent in two writes, cut inside its first character of several bytes if it has one. */
  split?: boolean;
  /** It is a request, and the rest waits for the client's response. */
  awaitsReply?: boolean;
}

export interface ServedAnswer extends RequestKey {
  status?: number;
  headers?: Header[];
  /** The wait before the status and headers. */
  afterMs?: number;
  parts: ServedPart[];
  latin1?: boolean;
  /** `length` is a body with a Content-Length. `stream` is the GET stream of HTTP+SSE. */
  via?: "length" | "chunks" | "stream";
  then?: "stay-open" | "silence" | "cut" | { exit: number };
}

export interface PlaybackScript {
  transport: "http" | "sse" | "stdio";
  /** Answers to the same request are given in order, and the last is repeated. */
  answers: ServedAnswer[];
  /** Results, by method, for requests that the recording does not hold. */
  otherwise: Record<string, Json>;
}

interface Incoming {
  id?: Json;
  method?: string;
  params?: { name?: Json; uri?: Json; cursor?: Json; _meta?: { progressToken?: Json } };
}

export function playback(script: PlaybackScript, compression: typeof zlib) {
  const given = new Set<ServedAnswer>();
  const awaitingReply: (() => void)[] = [];
  let stream: ((bytes: Buffer) => void) | undefined;
  let writing = Promise.resolve();
  const sleep = (ms?: number) => ms && new Promise((resolve) => setTimeout(resolve, ms).unref());

  function messagesIn(text: string): Incoming[] {
    try {
      return [JSON.parse(text) as Incoming | Incoming[]].flat().filter(Boolean);
    } catch {
      return [];
    }
  }

  function answerTo(method: string, { id, params }: Incoming): ServedAnswer {
    if (method === "reply") awaitingReply.shift()?.();
    const subject = params?.name ?? params?.uri ?? params?.cursor ?? undefined;
    const fitting = script.answers.filter(
      (answer) => answer.method === method && answer.subject === subject,
    );
    // A client that opens once more starts from the beginning.
    const opens = method === "initialize" || fitting[0] === script.answers[0];
    if (opens && fitting.length > 0 && fitting.every((answer) => given.has(answer))) given.clear();
    const answer = fitting.find((each) => !given.has(each)) ?? fitting.at(-1);
    if (answer) return (given.add(answer), answer);

    if (method === "GET" || method === "DELETE")
      return { method, status: 405, headers: [["Allow", "POST"]], parts: [] };
    if (id === undefined || method === "reply") return { method, status: 202, parts: [] };
    const outcome = Object.hasOwn(script.otherwise, method)
      ? { result: script.otherwise[method] }
      : { error: { code: -32601, message: "The recording holds no answer to this method" } };
    const text = JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
    if (script.transport === "stdio") return { method, parts: [{ text: `${text}\n` }] };
    if (script.transport === "http")
      return { method, headers: [["Content-Type", "application/json"]], parts: [{ text }] };
    const parts = [{ text: `event: message\ndata: ${text}\n\n` }];
    return { method, status: 202, via: "stream", parts };
  }

  function bytesOf(answer: ServedAnswer, text: string, request: Incoming, origin = "") {
    const filled = text
      .replaceAll("@@ID@@", () => JSON.stringify(request.id ?? null))
      .replaceAll("@@PROGRESS_TOKEN@@", () =>
        JSON.stringify(request.params?._meta?.progressToken ?? null),
      )
      .replaceAll("@@ORIGIN@@", () => origin);
    return Buffer.from(filled, answer.latin1 ? "latin1" : "utf8");
  }

  async function sendParts(
    answer: ServedAnswer,
    fill: (text: string) => Buffer,
    write: (bytes: Buffer) => void,
  ) {
    for (const part of answer.parts) {
      await sleep(part.afterMs);
      const bytes = fill(part.text);
      const cut = part.split ? bytes.findIndex((byte) => byte > 0x7f) + 1 || bytes.length >> 1 : 0;
      // Answers may share a stream, so nothing else is written between the two halves.
      await (writing = writing.then(async () => {
        if (cut > 0) write(bytes.subarray(0, cut));
        await sleep(cut && 100);
        write(bytes.subarray(cut));
      }));
      if (part.awaitsReply) await new Promise<void>((resolve) => awaitingReply.push(resolve));
    }
  }

  async function onRequest(request: http.IncomingMessage, response: http.ServerResponse) {
    const body = Buffer.concat((await request.toArray()) as Buffer[]).toString();
    if (request.url?.includes("/.well-known/")) return void response.writeHead(404).end();
    const [message = {}] = messagesIn(body);
    const method = request.method === "POST" ? (message.method ?? "reply") : `${request.method}`;
    const answer = answerTo(method, message);
    const fill = (text: string) => bytesOf(answer, text, message, `http://${request.headers.host}`);
    await sleep(answer.afterMs);
    if (answer.then === "silence") return;
    if (answer.then === "cut" && answer.status === undefined) return void response.destroy();

    const headers = (answer.headers ?? []).map(([name, value]): Header => [
      name,
      value.replaceAll("@@ORIGIN@@", `http://${request.headers.host}`),
    ]);
    const coding = headers.find(([name]) => /^content-encoding$/i.test(name))?.[1];
    const packers = {
      gzip: compression.createGzip,
      deflate: compression.createDeflate,
      br: compression.createBrotliCompress,
    };
    const packer = coding ? packers[coding as keyof typeof packers]() : undefined;
    if (!packer && answer.via !== "chunks" && answer.status !== 204) {
      const parts = answer.via === "stream" ? [] : answer.parts;
      const length = parts.reduce((sum, part) => sum + fill(part.text).length, 0);
      headers.push(["Content-Length", `${length}`]);
    }
    response.writeHead(answer.status ?? 200, headers.flat()).flushHeaders();
    packer?.pipe(response);
    const write = (bytes: Buffer) => {
      (packer ?? response).write(bytes);
      packer?.flush();
    };
    if (answer.via === "stream") {
      (packer ?? response).end();
      return sendParts(answer, fill, (bytes) => stream?.(bytes));
    }
    if (method === "GET") stream = write;
    await sendParts(answer, fill, write);
    if (answer.then === "cut") response.socket?.end();
    else if (answer.then !== "stay-open") (packer ?? response).end();
  }

  async function onLine(line: string) {
    for (const message of messagesIn(line)) {
      const answer = answerTo(message.method ?? "reply", message);
      const fill = (text: string) => bytesOf(answer, text, message);
      await sendParts(answer, fill, (bytes) => process.stdout.write(bytes));
      const { then } = answer;
      if (typeof then === "object") process.stdout.write("", () => process.exit(then.exit));
    }
  }

  return { onRequest, onLine };
}

interface NodeModules {
  http: typeof http;
  readline: typeof readline;
  zlib: typeof zlib;
}

function main(script: PlaybackScript, node: NodeModules, play: typeof playback) {
  const { onRequest, onLine } = play(script, node.zlib);
  if (script.transport === "stdio") {
    node.readline.createInterface(process.stdin).on("line", (line) => void onLine(line));
    return;
  }
  const at = process.argv.indexOf("--port");
  const server = node.http.createServer((request, response) => {
    const local = /^(http:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
    const { host = "", origin = host } = request.headers;
    if (local.test(host) && local.test(origin))
      onRequest(request, response).catch(() => response.destroy());
    else response.writeHead(403).end();
  });
  server.listen(at === -1 ? 0 : Number(process.argv[at + 1]), "127.0.0.1", () => {
    const { port } = server.address() as { port: number };
    console.log(`http://127.0.0.1:${port}/${script.transport === "sse" ? "sse" : "mcp"}`);
  });
}

/** A program that needs only Node. With `--control` it gives the second script. */
export function serverSource(failing: PlaybackScript, control = failing): string {
  const data = (script: PlaybackScript) => JSON.stringify(script, null, 2);
  const usage =
    failing.transport === "stdio"
      ? "Give the client this command: node server.mjs"
      : "Run: node server.mjs [--port N]. Then give the client the URL that it prints.";
  return `#!/usr/bin/env node
// An MCP server that gives fixed answers. It needs Node 20 or later, and nothing else.
// ${usage}
// Add --control to get the same answers without the difference that the client fails on.
import * as http from "node:http";
import * as readline from "node:readline";
import * as zlib from "node:zlib";

const failing = ${data(failing)};

const control = ${control === failing ? "failing" : data(control)};

${playback.toString()}

${main.toString()}

${main.name}(process.argv.includes("--control") ? control : failing, { http, readline, zlib }, ${playback.name});
`;
}
