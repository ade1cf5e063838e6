/** HTTP with exactly the headers and bytes that the caller gives. It follows no redirect. */
import type { ClientRequest, RequestOptions } from "node:http";
import { fromBuffer } from "../capture/bytes.ts";
import { Tape, type Channel } from "../capture/tape.ts";
import { codeOf } from "../errors.ts";
import {
  header,
  isChunked,
  withDefaults,
  withHeader,
  withoutHeader,
  type Header,
} from "../wire/headers.ts";
import { Credentials } from "./credentials.ts";
import { ABORTED, networkFailure, type Failure } from "./failure.ts";
import { HttpCall, type CallListeners } from "./http-call.ts";
import { DEFAULT_TIMEOUT_MS, type LinkOptions } from "./link.ts";
import type { Flight, Outbox } from "./outbox.ts";
import { routeTo, type Route } from "./route.ts";
import type { HttpTarget } from "./target.ts";

/** A stream that is still open this long after its headers is no longer a request in flight. */
const LONG_STREAM_MS = 250;
/** After an interruption, how long we still wait for an answer that names a session. */
const OPENING_MS = 1000;

export interface Urgency {
  /** It leaves at once, whatever the pace, and its sender deals with a 429. */
  unpaced?: boolean;
  /** It opens or ends a session. An interruption spares it, so that no session is left open. */
  session?: "opens" | "ends";
}

export interface HttpRequest extends CallListeners, Urgency {
  method: string;
  /** The target's, unless given. */
  url?: string;
  /**
   * `Host`, `Connection` and the target's own headers are added where they are missing, and
   * `Content-Length` is set unless `Transfer-Encoding: chunked` is among them.
   */
  headers: Header[];
  body?: string | Buffer;
  /** Leave out the target's own headers. They never go to another origin in any case. */
  anonymous?: boolean;
  /** Sending it twice does no harm, so a reset on a reused connection is tried on a new one. */
  resend?: boolean;
  /** Resolves the host's name in place of the system. */
  lookup?: RequestOptions["lookup"];
}

export interface HttpLinkOptions extends LinkOptions {
  /** Hears of each request as it is sent. */
  onSent?: (call: HttpCall) => void;
}

export class HttpLink {
  readonly url: URL;
  readonly credentials: Credentials;
  readonly tape: Tape;
  /** How long callers should wait for an answer. */
  readonly timeoutMs: number;
  readonly #routes = new Map<string, Promise<Route>>();
  readonly #calls = new Map<HttpCall, Urgency>();
  #closed = false;

  constructor(
    private readonly target: HttpTarget,
    private readonly options: HttpLinkOptions = {},
  ) {
    this.url = new URL(target.url);
    this.url.username = this.url.password = this.url.hash = "";
    this.tape = options.tape ?? new Tape();
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const renewal = { tape: this.tape, timeoutMs: this.timeoutMs, ca: target.ca };
    this.credentials = new Credentials(target, this.url, renewal);
    options.signal?.addEventListener("abort", this.#interrupt);
  }

  /** Never throws: what goes wrong ends the call with a `failure`. Waits on it take a deadline. */
  send(request: HttpRequest): HttpCall {
    const url = new URL(request.url ?? this.url, this.url);
    const { method, lookup, resend } = request;
    const body = typeof request.body === "string" ? Buffer.from(request.body) : request.body;
    const own = request.anonymous ? [] : this.credentials.headersFor(url);
    const headers = framed(withDefaults(request.headers, own), url, method, body);
    // A request goes on the tape when it leaves.
    let channel: Channel | undefined;
    const call = new HttpCall(
      {
        transport: "http",
        at: this.tape.now(),
        request: { method, url: url.href, headers, body: body?.toString() },
      },
      (frame) => channel?.(frame),
      this.#listeners(request, url),
    );
    this.#calls.set(call, request);
    this.options.onSent?.(call);
    call.onChange(() => call.over && this.#calls.delete(call));
    const { signal, outbox } = this.options;
    const stopped = () => this.#closed || (signal?.aborted && request.session !== "ends");
    const leave = () => {
      call.exchange.at = this.tape.now();
      channel = this.tape.open();
      channel({
        kind: "request",
        method,
        url: url.href,
        headers,
        httpVersion: "1.1",
        ...fromBuffer(body ?? Buffer.of()),
      });
      if (stopped()) return call.close({ ...ABORTED, unsent: true });
      this.#route(url)
        .then((route) => transmit(call, route, { method, headers, body, lookup, resend }, url))
        .catch((error: unknown) => call.break(networkFailure(error, url.host, true)));
    };
    // The pace is the server's. Its authorization server may be another host.
    if (!outbox || request.unpaced || url.host !== this.url.host || stopped()) leave();
    else enqueue(call, outbox, leave, this.timeoutMs);
    return call;
  }

  /** Ends every open call and connection. */
  readonly close = (): void => {
    this.#closed = true;
    this.options.signal?.removeEventListener("abort", this.#interrupt);
    for (const call of this.#calls.keys())
      call.close(this.options.signal?.aborted ? ABORTED : undefined);
    for (const route of this.#routes.values()) {
      route.then(
        (open) => open.close(),
        () => {},
      );
    }
  };

  readonly #interrupt = (): void => {
    for (const [call, { session }] of this.#calls) {
      if (session === "opens" && !call.queued) {
        setTimeout(() => call.close(ABORTED), OPENING_MS).unref();
      } else if (session !== "ends")
        call.close({ ...ABORTED, ...(call.queued && { unsent: true }) });
    }
    this.options.outbox?.reconsider();
  };

  /** The request's listeners. We also note where an HTTP+SSE server wants its messages. */
  #listeners(request: HttpRequest, url: URL): CallListeners {
    return {
      get forget() {
        return request.forget;
      },
      onMessage: (message) => request.onMessage?.(message),
      onItem: (item) => {
        const named = item.kind === "event" && item.event === "endpoint";
        if (named && url.href === this.url.href && URL.canParse(item.data, url.href)) {
          this.credentials.admit(new URL(item.data, url));
        }
        request.onItem?.(item);
      },
    };
  }

  #route(url: URL): Promise<Route> {
    const route = this.#routes.get(url.origin) ?? routeTo(url, this.target.ca);
    this.#routes.set(url.origin, route);
    return route;
  }
}

function enqueue(call: HttpCall, outbox: Outbox, leave: () => void, timeoutMs: number): void {
  let resume = () => {};
  const dequeue = () => {
    call.queued = undefined;
    resume();
  };
  call.queued = new Promise((resolve) => (resume = resolve));
  const withdraw = outbox.add((flight) => {
    dequeue();
    follow(call, flight, timeoutMs);
    leave();
  });
  call.onChange(() => {
    if (!call.over || !call.queued) return;
    dequeue();
    withdraw();
  });
}

/** Tells the outbox what becomes of a request. */
function follow(call: HttpCall, flight: Flight, timeoutMs: number): void {
  let timer = setTimeout(flight.release, timeoutMs).unref();
  let answered = false;
  call.release = flight.release;
  call.onChange(() => {
    if (!answered && call.status !== undefined) {
      answered = true;
      flight.answered(call.status, call.headers);
      if (call.isStream) {
        clearTimeout(timer);
        timer = setTimeout(flight.release, LONG_STREAM_MS).unref();
      }
    }
    if (!call.over) return;
    clearTimeout(timer);
    flight.release();
  });
}

function framed(given: Header[], url: URL, method: string, body: Buffer | undefined): Header[] {
  const host: Header[] = header(given, "host") === undefined ? [["Host", url.host]] : [];
  const headers = withDefaults([...host, ...given], [["Connection", "keep-alive"]]);
  const bodyless = !body?.length && !["POST", "PUT", "PATCH"].includes(method);
  return isChunked(headers) || bodyless
    ? withoutHeader(headers, "content-length")
    : withHeader(headers, "Content-Length", String(body?.length ?? 0));
}

function transmit(call: HttpCall, route: Route, request: HttpRequest, url: URL): void {
  if (call.over) return;
  const { method, headers, body, lookup } = request;
  const outgoing = route.request(url, method, headers, lookup && { lookup });
  // Node would use the connection again if the answer says keep-alive, whatever the request said.
  if (/\bclose\b/i.test(header(headers, "connection") ?? "")) outgoing.shouldKeepAlive = false;
  const connected = watchConnection(outgoing);
  const byProxy = (what: string): Failure => ({
    kind: "proxy",
    detail: `the proxy ${route.proxy} ${what}`,
    unsent: true,
  });
  call.hangUp = () => outgoing.destroy();
  // Until its tunnel stands, whatever goes wrong is the proxy's doing.
  if (route.proxy && url.protocol === "https:") call.stalled = byProxy("does not answer");
  outgoing.once("socket", () => (call.stalled = undefined));
  outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
    call.stalled = undefined;
    if (statusCode !== 200) call.break(byProxy(`refused the tunnel with ${statusCode}`));
  });
  outgoing.on("response", (incoming) => {
    if (route.proxy && incoming.statusCode === 407) call.break(byProxy("wants a login (407)"));
    if (call.over) incoming.destroy();
    else call.receive(incoming);
  });
  outgoing.on("error", (error) => {
    const stale = outgoing.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(codeOf(error) ?? "");
    if (stale && request.resend && !call.exchange.response) {
      return transmit(call, route, request, url);
    }
    // A server may answer and hang up before it has read our body; that answer stands.
    if (call.exchange.response && !codeOf(error)?.startsWith("HPE_")) return;
    const failure = networkFailure(error, url.host, !connected());
    const proxyDown = route.proxy && ["refused", "dns"].includes(failure.kind);
    if (proxyDown) call.break(byProxy("cannot be reached"));
    else if (call.stalled)
      call.break(byProxy(`opened no tunnel (${codeOf(error) ?? error.message})`));
    else call.break(failure);
  });
  if (Buffer.isBuffer(body) && isChunked(headers)) {
    const half = body.length >> 1;
    outgoing.write(body.subarray(0, half));
    outgoing.end(body.subarray(half));
  } else outgoing.end(body);
}

/** Returns a test of whether any byte of the request can have left. */
function watchConnection(outgoing: ClientRequest): () => boolean {
  let connected = false;
  outgoing.once("socket", (socket) => {
    const secure = "encrypted" in socket;
    if (outgoing.reusedSocket || (!socket.connecting && !secure)) connected = true;
    else socket.once(secure ? "secureConnect" : "connect", () => (connected = true));
  });
  return () => connected;
}
