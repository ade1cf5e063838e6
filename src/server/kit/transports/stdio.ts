import { isUtf8 } from "node:buffer";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { fromBuffer } from "../../../capture/bytes.ts";
import type { Channel } from "../../../capture/tape.ts";
import { ERROR } from "../../../spec/names.ts";
import { MAX_MESSAGE_BYTES } from "../../../wire/json.ts";
import { nest, type Chunk, type ReplyRoute, type Stdio } from "../layer.ts";
import type { Server } from "../server.ts";
import { ServerSession } from "../session.ts";

export interface StdioOptions {
  input?: Readable;
  output?: Writable;
  /** Where the traffic is recorded. */
  channel?: Channel;
  /** Shuts down as the end of the input does. */
  signal?: AbortSignal;
  /** The server has other connections, so the end of this one ends only its session. */
  shared?: boolean;
}

/** How long requests in progress may still take once the input has ended. */
const GRACE_MS = 1000;

/** Serves until the input ends. */
export function serveStdio(server: Server, options: StdioOptions = {}): Promise<void> {
  const { input = process.stdin, output = process.stdout, channel, signal } = options;
  const { layers } = server;
  const io: Stdio = {
    server,
    write(bytes) {
      channel?.({ kind: "stdout", ...fromBuffer(Buffer.from(bytes)) });
      output.write(bytes);
    },
    stderr: (bytes) => void process.stderr.write(bytes),
    exit: (code) => void output.write("", () => process.exit(code)),
  };
  const write = nest<Chunk, void>(
    layers,
    (bytes) => io.write(bytes),
    (layer, next) => layer.stdout && ((line) => layer.stdout?.(line, next, io)),
  );
  const session = new ServerSession();
  const route: ReplyRoute = { transport: "stdio", session, deliver: (text) => write(`${text}\n`) };
  session.route = route;
  server.adopt(session);

  const working = new Set<Promise<void>>();
  const answer = (texts: string[]) => texts.forEach((text) => route.deliver(text));
  const onLine = nest<string, void>(
    layers,
    (text) => {
      if (text.trim() === "") return;
      const work = server.receive(text, route).then(({ texts }) => {
        working.delete(work);
        answer(texts);
      });
      working.add(work);
    },
    (layer, next) => layer.line && ((text) => layer.line?.(text, next, io)),
  );
  const split = lineSplitter(onLine, (why) =>
    answer(server.refuse(route, null, ERROR.parse, why).texts),
  );
  const onBytes = nest<Buffer, void>(
    layers,
    split,
    (layer, next) => layer.stdin && ((bytes) => layer.stdin?.(bytes, next, io)),
  );

  return new Promise((resolve) => {
    const shutDown = async () => {
      await new Promise(setImmediate);
      for (const subscription of server.subscriptions) subscription.end();
      const grace = new AbortController();
      await Promise.race([Promise.all(working), sleep(GRACE_MS, 0, { signal: grace.signal })]);
      grace.abort();
      if (options.shared) session.end();
      else await server.close();
      input.destroy();
      resolve();
    };
    const onEnd = nest<void, void>(
      layers,
      () => void shutDown(),
      (layer, next) => layer.eof && (() => layer.eof?.(next, io)),
    );
    for (const layer of layers) layer.start?.(io);
    input.on("data", (bytes: Buffer) => {
      channel?.({ kind: "stdin", ...fromBuffer(bytes) });
      onBytes(bytes);
    });
    input.on("end", () => {
      channel?.({ kind: "eof" });
      split(Buffer.from("\n"));
      onEnd();
    });
    input.on("error", () => void shutDown());
    signal?.addEventListener("abort", () => void shutDown());
  });
}

function lineSplitter(emit: (text: string) => void, refuse: (why: string) => void) {
  let pieces: Buffer[] = [];
  let size = 0;
  const hold = (piece: Buffer) => {
    size += piece.length;
    if (size <= MAX_MESSAGE_BYTES) pieces.push(piece);
  };
  return (bytes: Buffer): void => {
    let from = 0;
    for (let end = bytes.indexOf("\n"); end !== -1; end = bytes.indexOf("\n", from)) {
      hold(bytes.subarray(from, end));
      from = end + 1;
      const line = size <= MAX_MESSAGE_BYTES ? Buffer.concat(pieces) : undefined;
      pieces = [];
      size = 0;
      if (!line) refuse("The line is longer than 64 MiB.");
      else if (isUtf8(line)) emit(line.toString());
      else refuse("The line is not UTF-8.");
    }
    hold(bytes.subarray(from));
  };
}
