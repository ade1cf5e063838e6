/**
 * Carries an OAuth login through the recorder. The client must find our addresses wherever it
 * expects the servers', and the servers must find their own. The capture gets the real ones.
 */
import type { Rewrite } from "../../capture/frames.ts";
import type { Tape } from "../../capture/tape.ts";
import { listen, type Listener } from "../../server/listen.ts";
import { challengeParam } from "../../wire/challenge.ts";
import { fromRaw, header, withHeader, type Header } from "../../wire/headers.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { arrayAt, isObject, parseJson, stringAt } from "../../wire/json.ts";
import { isResourceMetadata, isServerMetadata, webUrl } from "../../wire/well-known.ts";
import type { RequestHead } from "../passage.ts";
import { editParameters, listing, Mirrors, type UrlRewrite } from "./mirrors.ts";

/** What a URL is for. `form` is any endpoint that takes a form, such as the token endpoint. */
export type Endpoint = "metadata" | "registration" | "authorization" | "form";

const ENDPOINTS: Record<string, Endpoint> = {
  authorization_endpoint: "authorization",
  registration_endpoint: "registration",
  token_endpoint: "form",
  revocation_endpoint: "form",
  pushed_authorization_request_endpoint: "form",
};
/** Where a client of 2025-03-26 goes when there is no metadata. */
const DEFAULT_PATHS: [string, Endpoint][] = [
  ["/authorize", "authorization"],
  ["/register", "registration"],
  ["/token", "form"],
];
const NAMES_SERVER = new Set([
  ...["resource", "resource_metadata", "authorization_servers", "issuer", "iss", "Location"],
  ...Object.keys(ENDPOINTS),
]);
const NAMES_CALLBACK = new Set(["redirect_uri", "redirect_uris", "Location"]);

const placeOf = (url: string) => {
  const parsed = webUrl(url);
  return parsed ? parsed.origin + parsed.pathname : "";
};

export interface RewrittenHead {
  head: Buffer;
  rewritten?: Rewrite[];
}

export class LoginRelay {
  readonly #servers: Mirrors;
  readonly #callbacks = new Mirrors((real) => this.#listenForCallback(real));
  readonly #endpoints = new Map<string, Endpoint>();
  readonly #listeners: Listener[] = [];
  /** The authorization server names itself in the callback, and the client may check that name. */
  #sendsIssuer = false;
  /** The port that the client calls the server at. */
  #ownPort: string | undefined;
  /** The server was set up to publish the recorder's address, so that needs no translating. */
  #publishesOurs = false;

  /** `mirror` starts a listener that stands for another origin, if that origin may be contacted. */
  constructor(
    private readonly target: URL,
    private readonly tape: Tape,
    private readonly warn: (text: string) => void,
    mirror: (real: URL) => Promise<string | undefined>,
  ) {
    this.#servers = new Mirrors(mirror);
  }

  /** The client may call the recorder by any of this machine's names, and expects that name back. */
  calledAs(host: string): void {
    const ours = webUrl(`http://${host}`);
    this.#ownPort ??= ours?.port;
    if (ours && !this.#publishesOurs) this.#servers.set(this.target.origin, ours.origin);
  }

  /** Undefined for a URL that is no part of a login. */
  endpointAt(url: string): Endpoint | undefined {
    const place = placeOf(url);
    if (place === placeOf(this.target.href)) return undefined;
    const isDocument = isResourceMetadata(place) || isServerMetadata(place);
    return this.#endpoints.get(place) ?? (isDocument ? "metadata" : undefined);
  }

  readonly forCapture: UrlRewrite = (name, url) =>
    translated(name, url, this.#servers.toReal, this.#callbacks.toReal);
  readonly forServer: UrlRewrite = (name, url) =>
    translated(name, url, this.#servers.toReal, this.#callbacks.toOurs);
  readonly forClient: UrlRewrite = (name, url) =>
    translated(name, url, this.#servers.toOurs, this.#callbacks.toReal);

  /** The head of an MCP server's answer as the client is to get it, if that differs. */
  rewriteHead(raw: string, headers: Header[]): Promise<RewrittenHead> | undefined {
    const challenged = header(headers, "www-authenticate") !== undefined;
    if (challenged || / 401\b/.test(raw.slice(0, 13))) this.#expectDefaults();
    const pointer = challenged ? challengeParam(headers, "resource_metadata") : undefined;
    if (pointer === undefined && header(headers, "location") === undefined) return undefined;
    return this.follow(pointer, "metadata").then(() => {
      const rewritten: Rewrite[] = [];
      const edit = listing(this.forClient, rewritten);
      const head = raw
        .replace(/(?<=\nlocation:[ \t]*)\S+/gi, (url) => edit("Location", url))
        .replace(/(?<=resource_metadata\s*=\s*"?)https?:[^\s",]+/gi, (url) =>
          edit("resource_metadata", url),
        );
      return {
        head: Buffer.from(head, "latin1"),
        rewritten: rewritten.length > 0 ? rewritten : undefined,
      };
    });
  }

  /** Gets ready for a request to a URL that a server has named. */
  async follow(url: string | undefined, endpoint: Endpoint): Promise<void> {
    if (url === undefined || !webUrl(url)) return;
    this.#endpoints.set(placeOf(url), endpoint);
    await this.#open(url);
  }

  /** Gets ready for the servers and endpoints that a discovery document names. */
  async readMetadata(text: string): Promise<void> {
    const parsed = parseJson(text.replace(/^\uFEFF/, ""));
    if (!parsed.ok || !isObject(parsed.value)) return;
    const document = parsed.value;
    this.#noteOwnAddress(stringAt(document, "resource"));
    for (const issuer of arrayAt(document, "authorization_servers")) {
      if (typeof issuer === "string") await this.#open(issuer);
    }
    for (const [member, endpoint] of Object.entries(ENDPOINTS)) {
      await this.follow(stringAt(document, member), endpoint);
    }
    this.#sendsIssuer ||= document.authorization_response_iss_parameter_supported === true;
  }

  /** Puts us in the way of a callback, where its `iss` will have to be rewritten. */
  async expectCallback(redirectUri: string): Promise<void> {
    if (!this.#sendsIssuer) return;
    if (/^http:\/\/(127\.0\.0\.1|localhost)(?=[:/]|$)/.test(redirectUri))
      return this.#callbacks.open(redirectUri);
    this.warn(
      `The callback to ${redirectUri} cannot pass through the recorder, so a client that checks its iss may refuse it. If it does, give the recorder a token with --bearer-env.`,
    );
  }

  async close(): Promise<void> {
    await Promise.all(this.#listeners.map((listener) => listener.close()));
  }

  async #open(url: string): Promise<void> {
    if (!this.#noteOwnAddress(url)) await this.#servers.open(url);
  }

  #noteOwnAddress(address: string | undefined): boolean {
    const url = webUrl(address);
    if (!url || !isLoopback(url.hostname) || !url.port || url.port !== this.#ownPort) return false;
    this.#publishesOurs = true;
    this.#servers.leave(this.target.origin);
    return true;
  }

  #expectDefaults(): void {
    for (const [path, endpoint] of DEFAULT_PATHS) {
      const place = this.target.origin + path;
      if (!this.#endpoints.has(place)) this.#endpoints.set(place, endpoint);
    }
  }

  /** It contacts nobody: it sends the browser on to the client's own listener. */
  async #listenForCallback(real: URL): Promise<string> {
    const listener = await listen((request, response) => {
      const url = real.origin + (request.url?.startsWith("/") ? request.url : "/");
      const rewritten: Rewrite[] = [];
      const location = editParameters(url, listing(this.forClient, rewritten));
      const headers = withHeader(fromRaw(request.rawHeaders), "Host", real.host);
      const head: RequestHead = { method: request.method ?? "GET", url, headers };
      const channel = this.tape.open();
      channel({ kind: "request", ...head, rewritten, text: "" });
      channel({ kind: "end", how: "unknown", error: "the browser was sent on to the client" });
      response.writeHead(307, { Location: location }).end();
    });
    this.#listeners.push(listener);
    return `http://${real.hostname}:${new URL(listener.url).port}`;
  }
}

function translated(
  name: string,
  url: string,
  server: (url: string) => string,
  callback: (url: string) => string,
): string {
  const moved = NAMES_CALLBACK.has(name) ? callback(url) : url;
  return NAMES_SERVER.has(name) ? server(moved) : moved;
}
