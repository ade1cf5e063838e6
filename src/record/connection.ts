/** One client connection, joined to one connection of its own to the server. */
import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { Transform } from "node:stream";
import type { Ending } from "../capture/frames.ts";
import type { Tape } from "../capture/tape.ts";
import { networkFailure, nextStepFor, type Failure } from "../client/failure.ts";
import { forbiddenBody, foreignCaller, type Allowed } from "../server/listen.ts";
import { MEDIA } from "../spec/names.ts";
import { header, sameName, type Header } from "../wire/headers.ts";
import { framingOf, Http1Reader, type Framing, type Head } from "./http1.ts";
import { Passage } from "./passage.ts";
import { TunnelRefused, type Upstream } from "./upstream.ts";

export interface Relay {
  url: URL;
  /** The path and query that the client is given: those of `url`, with placeholders for its keys. */
  shownPath: string;
  upstream: Upstream;
  /** The user's own headers, for requests that lack them. */
  added: Header[];
  allowed: Allowed;
  tape: Tape;
  warn(text: string): void;
}

const REQUEST_LINE = /^(\S+) (\S+) HTTP\/(1\.\d)\s*$/;
const STATUS_LINE = /^HTTP\/1\.\d (\d{3}) ?(.*)/;

export class Connection {
  /** Requests whose answers are not over, oldest first. */
  readonly #waiting: Passage[] = [];
  #sending: Passage | undefined;
  /** The latest request to get a final status. */
  #answered: Passage | undefined;
  #interim = false;
  #server: Socket | undefined;
  #connecting = false;
  #refused = false;
  #outgoing: Buffer[] = [];

  readonly #requests = new Http1Reader(REQUEST_LINE, {
    head: (head) => this.#request(head),
    body: (bytes, content) => {
      this.#outgoing.push(bytes);
      if (content) this.#sending?.send(bytes);
    },
    end: () => this.#sending?.sent(),
    lost: (reason) => this.#refuse(400, `The request cannot be relayed: ${reason}.`),
  });

  readonly #responses = new Http1Reader(STATUS_LINE, {
    head: (head) => this.#response(head),
    body: (bytes, content) => void (content && this.#waiting[0]?.receive(bytes)),
    end: () => void (this.#interim || this.#waiting.shift()?.end("complete")),
    lost: (reason) => this.#endAll("unknown", `the answer was relayed but not read: ${reason}`),
  });

  constructor(
    private readonly client: Socket,
    private readonly relay: Relay,
  ) {
    client.on("data", (bytes: Buffer) => this.#fromClient(bytes));
    client.on("end", () => this.#clientEnded());
    client.on("error", () => {});
    client.on("close", () => void this.close("client-closed"));
  }

  /** Resolves once the last frames are written. */
  close(how: Ending, error?: string): Promise<void> | undefined {
    this.#endAll(how, error);
    this.client.destroy();
    this.#server?.destroy();
    return this.#answered?.unpacking;
  }

  #fromClient(bytes: Buffer): void {
    if (this.#refused) return;
    this.#requests.push(bytes);
    if (this.#refused || this.#outgoing.length === 0) return;
    if (this.#server) this.#forward(this.#server);
    else if (!this.#connecting) void this.#connect();
  }

  #forward(server: Socket): void {
    const flowing = server.write(Buffer.concat(this.#outgoing));
    this.#outgoing = [];
    if (flowing) this.client.resume();
    else this.client.pause();
  }

  #clientEnded(): void {
    if (this.#server) this.#server.end();
    else if (!this.#connecting) this.client.end();
  }

  async #connect(): Promise<void> {
    this.#connecting = true;
    this.client.pause();
    let server: Socket;
    try {
      server = await this.relay.upstream.connect();
    } catch (error) {
      const failure: Failure =
        error instanceof TunnelRefused
          ? { kind: "proxy", detail: error.message }
          : networkFailure(error, this.relay.url.host, true);
      this.#endAll("unsent", failure.detail);
      return this.#refuse(
        502,
        `The server was not reached: ${failure.detail}. ${nextStepFor(failure)}`,
      );
    }
    if (this.client.destroyed || this.#refused) return void server.destroy();
    this.#join((this.#server = server));
    this.#forward(server);
    if (this.client.readableEnded) server.end();
  }

  #join(server: Socket): void {
    // Frames are written before the bytes go on, so a reaction never precedes its cause on file.
    const tap = new Transform({
      transform: (bytes: Buffer, _, next) => {
        this.#responses.push(bytes);
        const unpacking = this.#answered?.unpacking;
        if (unpacking) void unpacking.then(() => next(null, bytes));
        else next(null, bytes);
      },
      flush: (done) => {
        if (this.#responses.endsWithClose) this.#waiting.shift()?.end("complete");
        this.#endAll(this.#whoClosed());
        done();
      },
    });
    server.pipe(tap).pipe(this.client);
    server.on("drain", () => this.client.resume());
    server.on("error", () => {
      this.#endAll(this.#whoClosed(), "the connection was reset");
      if (this.client.destroyed) return;
      // A reset would discard an answer that the client has yet to read.
      if (this.client.writableLength + tap.readableLength > 0) tap.end();
      else this.client.resetAndDestroy();
    });
  }

  #whoClosed(): Ending {
    return this.client.readableEnded ? "client-closed" : "server-closed";
  }

  #request({ raw, startLine, headers: received }: Head): Framing {
    const { url, upstream, added, allowed, tape } = this.relay;
    const [, method = "", asked = "", httpVersion] = REQUEST_LINE.exec(startLine) ?? [];
    const path = asked === this.relay.shownPath ? url.pathname + url.search : asked;
    this.#sending = undefined;
    const foreign = foreignCaller(received, allowed);
    if (foreign) this.#refuse(403, foreign);
    else if (!/^[/*]/.test(path))
      this.#refuse(400, "This is a reverse proxy: use its URL as the server's.");
    if (this.#refused) return "until-close";

    const extra = added.filter(([name]) => header(received, name) === undefined);
    const headers = [...received, ...extra].map(([name, value]): Header => [
      name,
      sameName(name, "host") ? url.host : value,
    ]);
    const lines = [...extra, ...upstream.headers].map(([name, value]) => `${name}: ${value}\r\n`);
    const rewritten = raw
      .replace(` ${asked}`, () => ` ${upstream.prefix}${path}`)
      .replace(/(\nhost:[ \t]*)[^\r\n]*/gi, (_, start: string) => start + url.host)
      .replace(/\r?\n$/, (blank) => lines.join("") + blank);
    this.#outgoing.push(Buffer.from(rewritten, "latin1"));
    this.#sending = new Passage(
      { method, url: url.origin + path, httpVersion, headers },
      tape.open(),
    );
    this.#waiting.push(this.#sending);
    // After an upgrade, such as to WebSocket, what follows is not HTTP.
    if (/websocket/i.test(header(received, "upgrade") ?? "")) return "until-close";
    return framingOf(received) ?? 0;
  }

  #response({ startLine, headers }: Head): Framing {
    const [, code, statusText = ""] = STATUS_LINE.exec(startLine) ?? [];
    const status = Number(code);
    this.#interim = status < 200 && status !== 101;
    if (this.#interim) return 0;
    this.#answered = this.#waiting[0];
    this.#answered?.respond(status, statusText, headers);
    if (status === 204 || status === 304 || this.#answered?.request.method === "HEAD") return 0;
    return framingOf(headers) ?? "until-close";
  }

  #endAll(how: Ending, error?: string): void {
    for (const passage of this.#waiting.splice(0)) passage.end(how, error);
  }

  #refuse(status: 400 | 403 | 502, reason: string): void {
    if (this.#refused) return;
    this.#refused = true;
    this.relay.warn(status === 403 ? `${reason} See --allow-origin and --allow-host.` : reason);
    this.#endAll("unknown", reason);
    this.#server?.destroy();
    const [type, body] =
      status === 403
        ? [MEDIA.json, forbiddenBody(reason)]
        : ["text/plain", `mcp-witness record: ${reason}\n`];
    const head = [
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
      `Content-Type: ${type}`,
      `Content-Length: ${Buffer.byteLength(body)}`,
      "Connection: close",
    ];
    this.client.resume().end(`${head.join("\r\n")}\r\n\r\n${body}`);
  }
}
