/** One client connection, joined to one connection of its own to the server. */
import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { Transform } from "node:stream";
import type { Ending } from "../capture/frames.ts";
import type { Tape } from "../capture/tape.ts";
import { looksLikeSseEndpoint } from "../capture/transcript/recognise.ts";
import type { Credentials } from "../client/credentials.ts";
import { forbiddenBody, foreignCaller, type Allowed } from "../server/listen.ts";
import { MEDIA } from "../spec/names.ts";
import { header, sameName, withoutHeader, type Header } from "../wire/headers.ts";
import { framingOf, Http1Reader, type BodyLength, type Head } from "./http1.ts";
import type { LoginRelay } from "./login/relay.ts";
import { LoginRequest } from "./login/request.ts";
import { Passage } from "./passage.ts";
import { unreached, type Upstream } from "./upstream.ts";

export interface RelayedOrigin {
  url: URL;
  /** The path and query that the client is given: those of `url`, with placeholders for its keys. */
  shownPath: string;
  upstream: Upstream;
  /** The user's own headers and stored login, for requests that lack them. */
  credentials?: Credentials;
  allowed: Allowed;
  tape: Tape;
  logins: LoginRelay;
  /** The origin is only part of a login, so nothing else is passed on to it. */
  loginOnly?: boolean;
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
  /** The server has answered or gone, so the client is read whether or not the server reads. */
  #draining = false;
  #outgoing: Buffer[] = [];
  #incoming: (Buffer | Promise<Buffer>)[] = [];
  /** A step of a login. It is read whole, since its body may have to be rewritten. */
  #held: LoginRequest | undefined;

  readonly #requests = new Http1Reader(REQUEST_LINE, {
    head: (head) => this.#request(head),
    body: (bytes, content) => {
      if (!this.#held) this.#outgoing.push(bytes);
      if (content) (this.#held ?? this.#sending)?.send(bytes);
    },
    end: () => (this.#held ? void this.#carry(this.#held) : this.#sending?.sent()),
    lost: (reason) => this.#refuse(400, `The request cannot be relayed: ${reason}.`),
  });

  readonly #responses = new Http1Reader(STATUS_LINE, {
    head: (head) => this.#response(head),
    body: (bytes, content) => {
      this.#incoming.push(bytes);
      if (content) this.#waiting[0]?.receive(bytes);
    },
    end: () => void (this.#interim || this.#waiting.shift()?.end("complete")),
    lost: (reason) => this.#endAll("unknown", `the answer was relayed but not read: ${reason}`),
  });

  constructor(
    private readonly client: Socket,
    private readonly relay: RelayedOrigin,
  ) {
    client.on("data", (bytes: Buffer) => this.#fromClient(bytes));
    client.on("end", () => this.#clientEnded());
    client.on("error", () => {});
    client.on("close", () => void this.close("client-closed"));
  }

  /** Resolves once the last frames are written. */
  close(how: Ending, error?: string): Promise<void> | undefined {
    this.#sending?.loseBody();
    this.#endAll(how, error);
    this.client.destroy();
    this.#server?.destroy();
    return this.#answered?.unpacking;
  }

  #fromClient(bytes: Buffer): void {
    if (this.#refused) return;
    const { credentials } = this.relay;
    if (credentials?.login?.due) {
      this.client.pause().unshift(bytes);
      return void credentials.ready().then(() => this.client.resume());
    }
    this.#requests.push(bytes);
    if (this.#refused || this.#outgoing.length === 0) return;
    if (this.#server) this.#forward(this.#server);
    else if (!this.#connecting) void this.#connect();
  }

  #forward(server: Socket): void {
    const flowing = !server.writable || server.write(Buffer.concat(this.#outgoing));
    this.#outgoing = [];
    if (flowing || this.#draining) this.client.resume();
    else this.client.pause();
  }

  /** Reads the rest of a request that the server has not waited for. */
  async #drain(): Promise<void> {
    const rest = this.#sending === this.#waiting[0] && this.#sending?.restOfBody();
    if (!rest) return;
    this.#draining = true;
    this.client.resume();
    await rest;
    this.#draining = false;
  }

  async #carry(held: LoginRequest): Promise<void> {
    this.client.pause();
    try {
      const bytes = await held.answer();
      const head = bytes.toString("latin1", 0, bytes.indexOf("\r\n\r\n"));
      if (/^connection: close$/im.test(head)) this.client.end(bytes);
      else this.client.write(bytes);
    } catch (error) {
      this.#refuse(502, unreached(error, this.relay.url).notice);
    }
    this.#held = undefined;
    this.client.resume();
    if (this.client.readableEnded) this.#clientEnded();
  }

  #clientEnded(): void {
    this.#sending?.loseBody();
    if (this.#held && this.client.isPaused()) return;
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
      const { detail, notice } = unreached(error, this.relay.url);
      await this.#drain();
      this.#endAll("unsent", detail);
      return this.#refuse(502, notice);
    }
    if (this.client.destroyed || this.#refused) return void server.destroy();
    this.#join((this.#server = server));
    this.#forward(server);
    if (this.client.readableEnded) server.end();
  }

  #join(server: Socket): void {
    let passing: Promise<void> | undefined;
    // Frames are written before the bytes go on, so a reaction never precedes its cause on file.
    const tap = new Transform({
      transform: (bytes: Buffer, _, next) => {
        passing = this.#pass(bytes).then((passed) => next(null, passed));
      },
      flush: (done) => {
        void this.#drain().then(() => {
          if (this.#responses.endsWithClose) this.#waiting.shift()?.end("complete");
          this.#endAll(this.#whoClosed());
          done(null, this.#responses.unfinishedHead);
        });
      },
    });
    const reset = async () => {
      const answering = tap.writableLength > 0;
      await this.#drain();
      await passing;
      if (tap.writableLength === 0) this.#endAll(this.#whoClosed(), "the connection was reset");
      if (this.client.destroyed) return;
      // A reset would discard an answer that the client has yet to read.
      if (answering || this.client.writableLength + tap.readableLength > 0) tap.end();
      else this.client.resetAndDestroy();
    };
    server.pipe(tap).pipe(this.client);
    server.on("drain", () => this.client.resume());
    server.on("error", () => void reset());
  }

  /** Records bytes from the server, and returns what the client is to get of them. */
  async #pass(bytes: Buffer): Promise<Buffer> {
    await this.#drain();
    this.#responses.push(bytes);
    const passed: Buffer[] = [];
    for (const piece of this.#incoming.splice(0)) passed.push(await piece);
    await this.#answered?.unpacking;
    return Buffer.concat(passed);
  }

  #whoClosed(): Ending {
    return this.client.readableEnded ? "client-closed" : "server-closed";
  }

  #request({ raw, startLine, headers: received }: Head): BodyLength {
    const { url, upstream, credentials, allowed, tape, logins, loginOnly } = this.relay;
    const [, method = "", asked = "", httpVersion] = REQUEST_LINE.exec(startLine) ?? [];
    const path = asked === this.relay.shownPath ? url.pathname + url.search : asked;
    this.#sending = undefined;
    const foreign = foreignCaller(received, allowed);
    if (foreign) this.#refuse(403, foreign);
    else if (!/^[/*]/.test(path))
      this.#refuse(400, "This is a reverse proxy: use its URL as the server's.");
    if (this.#refused) return "until-close";

    const address = new URL(url.origin + path.replace(/^\*/, "/"));
    // We do not read streams here, so the place for HTTP+SSE messages is known by its form.
    if (method === "POST" && looksLikeSseEndpoint(path)) credentials?.admit(address);
    const added = credentials?.headersFor(address) ?? [];
    const extra = added.filter(([name]) => header(received, name) === undefined);
    const headers = [...received, ...extra].map(([name, value]): Header => [
      name,
      sameName(name, "host") ? url.host : value,
    ]);
    const request = { method, url: url.origin + path, httpVersion, headers };
    if (!loginOnly) logins.calledAs(header(received, "host") ?? "");
    const endpoint = logins.endpointAt(request.url);
    if (endpoint) {
      // The user's token is for the MCP server, and would pass for the client's credentials here.
      const own = header(received, "authorization") !== undefined;
      const sent = { ...request, headers: own ? headers : withoutHeader(headers, "authorization") };
      this.#held = new LoginRequest(sent, endpoint, logins, upstream, tape.open());
      if (header(received, "expect")) this.client.write("HTTP/1.1 100 Continue\r\n\r\n");
      return framingOf(received) ?? 0;
    }
    if (loginOnly) {
      this.#refuse(404, `Only the steps of a login are passed on to ${url.origin}.`);
      return "until-close";
    }

    const lines = [...extra, ...upstream.headers].map(([name, value]) => `${name}: ${value}\r\n`);
    const rewritten = raw
      .replace(` ${asked}`, () => ` ${upstream.prefix}${path}`)
      .replace(/(\nhost:[ \t]*)[^\r\n]*/gi, (_, start: string) => start + url.host)
      .replace(/\r?\n$/, (blank) => lines.join("") + blank);
    this.#outgoing.push(Buffer.from(rewritten, "latin1"));
    this.#sending = new Passage(request, tape.open());
    this.#waiting.push(this.#sending);
    // After an upgrade, such as to WebSocket, what follows is not HTTP.
    if (/websocket/i.test(header(received, "upgrade") ?? "")) return "until-close";
    return framingOf(received) ?? 0;
  }

  #response({ raw, startLine, headers }: Head): BodyLength {
    const [, code, statusText = ""] = STATUS_LINE.exec(startLine) ?? [];
    const status = Number(code);
    this.#interim = status < 200 && status !== 101;
    const rewriting = this.relay.logins.rewriteHead(raw, headers);
    this.#incoming.push(rewriting?.then(({ head }) => head) ?? Buffer.from(raw, "latin1"));
    if (this.#interim) return 0;
    this.#answered = this.#waiting[0];
    this.#answered?.respond(status, statusText, headers, rewriting);
    if (status === 204 || status === 304 || this.#answered?.request.method === "HEAD") return 0;
    return framingOf(headers) ?? "until-close";
  }

  #endAll(how: Ending, error?: string): void {
    for (const passage of this.#waiting.splice(0)) passage.end(how, error);
  }

  #refuse(status: 400 | 403 | 404 | 502, reason: string): void {
    if (this.#refused) return;
    this.#refused = true;
    this.relay.warn(status === 403 ? `${reason} See --allow-origin and --allow-host.` : reason);
    this.#sending?.loseBody();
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
