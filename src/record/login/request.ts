/** One step of a login: read whole, rewritten for the server, and its answer rewritten for the client. */
import { isUtf8 } from "node:buffer";
import { fromBuffer } from "../../capture/bytes.ts";
import type { Rewrite } from "../../capture/frames.ts";
import { rewriteJson } from "../../capture/secrets/json-text.ts";
import type { Channel } from "../../capture/tape.ts";
import { MIB } from "../../files.ts";
import { header, isChunked, withHeader, withoutHeader, type Header } from "../../wire/headers.ts";
import { parseJson } from "../../wire/json.ts";
import type { RequestHead } from "../passage.ts";
import { unreached, type Upstream } from "../upstream.ts";
import { editParameters, listing, type UrlRewrite } from "./mirrors.ts";
import type { Endpoint, LoginRelay } from "./relay.ts";
import { MAX_LOGIN_BYTES, reframed, responseBytes, sendWhole, type WholeResponse } from "./send.ts";

const NOTHING = Buffer.alloc(0);
const some = (rewritten: Rewrite[]) => (rewritten.length > 0 ? rewritten : undefined);

function editBody(body: Buffer, edit: UrlRewrite): Buffer {
  if (!isUtf8(body)) return body;
  const [, mark = "", text = ""] = /^(\uFEFF?)(.*)$/s.exec(body.toString()) ?? [];
  const edited = parseJson(text).ok
    ? rewriteJson(text, ({ kind, text, member }) => (kind === "string" ? edit(member, text) : text))
    : editParameters(text, edit);
  return edited === text ? body : Buffer.from(mark + edited);
}

function editLocation(headers: Header[], edit: UrlRewrite): Header[] {
  const location = header(headers, "location");
  if (location === undefined) return headers;
  return withHeader(headers, "location", editParameters(edit("Location", location), edit));
}

function fitted(headers: Header[], before: Buffer, after: Buffer): Header[] {
  const length = header(headers, "content-length");
  return length === `${before.length}`
    ? withHeader(headers, "content-length", `${after.length}`)
    : headers;
}

export class LoginRequest {
  readonly #pieces: Buffer[] = [];
  #size = 0;

  constructor(
    private readonly head: RequestHead,
    private readonly endpoint: Endpoint,
    private readonly logins: LoginRelay,
    private readonly upstream: Upstream,
    private readonly channel: Channel,
  ) {
    // Browsers share cookies among all ports of this machine, and none of them is the server's.
    if (endpoint === "authorization")
      this.head = { ...head, headers: withoutHeader(head.headers, "cookie") };
  }

  send(bytes: Buffer): void {
    if ((this.#size += bytes.length) <= MAX_LOGIN_BYTES) this.#pieces.push(bytes);
  }

  /** The bytes for the client. It throws when the server gave no answer. */
  async answer(): Promise<Buffer> {
    if (this.#size > MAX_LOGIN_BYTES)
      throw new Error(`the request is larger than the limit of ${MAX_LOGIN_BYTES / MIB} MiB`);
    const { head, logins, channel } = this;
    const received = Buffer.concat(this.#pieces);
    const callbacks = this.#callbacksIn(received);
    for (const callback of callbacks) await logins.expectCallback(callback);

    const rewritten: Rewrite[] = [];
    const forServer = listing(logins.forServer, rewritten);
    const [url, body] = [editParameters(head.url, forServer), editBody(received, forServer)];
    const kept = editBody(received, logins.forCapture);
    channel({
      kind: "request",
      ...head,
      url: editParameters(head.url, logins.forCapture),
      headers: fitted(head.headers, received, kept),
      rewritten: some(rewritten),
      ...fromBuffer(kept),
    });
    // A pushed authorization request can be used once, so only the browser may use it.
    if (this.endpoint === "authorization" && /[?&]request_uri=/.test(url)) {
      channel({ kind: "end", how: "unknown", error: "the browser was sent on to the server" });
      return this.#sendBrowserTo(url);
    }

    const response = await this.#ask(url, received, body);
    const location = header(response.headers, "location");
    const answered = callbacks.some((callback) =>
      logins.forCapture("Location", location ?? "").startsWith(callback),
    );
    if (this.endpoint !== "authorization" || answered) return this.#passOn(response, url);
    // The user signs in at the real address, where their cookies and passkeys are. A page may hold
    // secrets of its own, so only an error's is kept.
    this.#record(response, response.status >= 400 ? response.body : undefined);
    return this.#sendBrowserTo(url);
  }

  #callbacksIn(body: Buffer): string[] {
    const found: string[] = [];
    const note: UrlRewrite = (name, url) => (
      name.startsWith("redirect_uri") && found.push(url),
      url
    );
    editParameters(this.head.url, note);
    editBody(body, note);
    return found.filter((url) => url !== "");
  }

  async #ask(url: string, received: Buffer, body: Buffer): Promise<WholeResponse> {
    const { head, upstream, channel } = this;
    const headers = isChunked(head.headers)
      ? reframed(head.headers, body)
      : fitted(withoutHeader(head.headers, "expect"), received, body);
    let left = false;
    try {
      return await sendWhole(upstream, { ...head, url, headers }, body, () => (left = true));
    } catch (error) {
      const { detail } = unreached(error, new URL(url));
      channel({ kind: "end", how: left ? "unknown" : "unsent", error: detail });
      throw error;
    }
  }

  async #passOn(response: WholeResponse, url: string): Promise<Buffer> {
    const { logins, endpoint } = this;
    const { status, statusText, raw, body } = response;
    const location = header(response.headers, "location");
    const moved = status >= 300 && status < 400 && location && URL.canParse(location, url);
    if (moved && endpoint !== "authorization")
      await logins.follow(new URL(location, url).href, endpoint);
    if (endpoint === "metadata" && status === 200) await logins.readMetadata(`${body?.toString()}`);

    const rewritten: Rewrite[] = [];
    const forClient = listing(logins.forClient, rewritten);
    const headers = editLocation(response.headers, forClient);
    const edited = body && editBody(body, forClient);
    this.#record(response, body, rewritten);
    const line = `${status} ${statusText}`;
    if (this.head.method === "HEAD" || status === 204 || status === 304)
      return responseBytes(line, headers, NOTHING);
    if (edited && edited !== body) return responseBytes(line, reframed(headers, edited), edited);
    const whole = withoutHeader(headers, "transfer-encoding");
    return responseBytes(line, withHeader(whole, "Content-Length", `${raw.length}`), raw);
  }

  #record(response: WholeResponse, body: Buffer | undefined, rewritten: Rewrite[] = []): void {
    const { channel, logins } = this;
    const { status, statusText } = response;
    const kept = body && editBody(body, logins.forCapture);
    const located = editLocation(response.headers, logins.forCapture);
    const headers = body && kept && kept !== body ? fitted(located, body, kept) : located;
    channel({ kind: "response", status, statusText, headers, rewritten: some(rewritten) });
    if (kept?.length) channel({ kind: "data", ...fromBuffer(kept) });
    channel({ kind: "end", how: kept ? "complete" : "unknown" });
  }

  #sendBrowserTo(url: string): Buffer {
    const status = this.head.method === "GET" ? "302 Found" : "307 Temporary Redirect";
    return responseBytes(status, reframed([["Location", url]], NOTHING), NOTHING);
  }
}
