/** What we send to a server to be let in: the user's fixed headers, and the token of a login. */
import type { HttpExchange } from "../capture/exchange.ts";
import { header, withDefaults, type Header } from "../wire/headers.ts";
import type { HttpLink } from "./http.ts";
import type { ClientRegistration } from "./oauth/identity.ts";
import { basicLogin } from "./route.ts";
import { headersOf, type HttpTarget } from "./target.ts";

/** An access token that can be replaced. Requests for a new one go over the link that is given. */
export interface TokenSource {
  /** The MCP endpoint that the token is for. It is sent to no other. */
  readonly url: string;
  /** The current access token. */
  readonly token: string;
  /** Every token and secret that it has held. */
  readonly secrets: string[];
  /** Why the token could not be replaced, in a sentence. */
  readonly problem?: string;
  /** The OAuth client that got the token, for probes that cannot register one of their own. */
  readonly client?: { registration: ClientRegistration; issuer: string; redirectUri?: string };
  /** Replaces the token if it is about to expire. It never throws. */
  ready(link: HttpLink): Promise<void>;
  /** Says whether there is now a better token than the one that was refused. It never throws. */
  renew(refusal: HttpExchange, link: HttpLink): Promise<boolean>;
}

export class Credentials {
  /** Absent if the user gave an `Authorization` header, which takes the place of a login. */
  readonly login?: TokenSource;
  /** The server's address. */
  readonly url: URL;
  readonly #fixed: Header[];
  /** The paths of the server: its URL's, and those that it named for HTTP+SSE messages. */
  readonly #paths = new Set<string>();

  constructor(
    target: HttpTarget,
    private readonly link: HttpLink,
  ) {
    this.url = link.url;
    const basic = basicLogin(new URL(target.url));
    this.#fixed = withDefaults(headersOf(target), basic ? [["Authorization", basic]] : []);
    const own = target.login && this.isFor(target.login);
    if (own && header(this.#fixed, "authorization") === undefined) this.login = target.login;
    this.admit(this.url);
  }

  get isEmpty(): boolean {
    return this.#fixed.length === 0 && !this.login;
  }

  /** Whether a login was made for this server. */
  isFor(login: TokenSource): boolean {
    return isSameEndpoint(new URL(login.url), this.url);
  }

  /** Fixed headers go to the target's origin. A token goes to the server's own paths alone. */
  headersFor(url: URL): Header[] {
    if (url.origin !== this.url.origin) return [];
    if (!this.login || !this.#paths.has(pathOf(url))) return this.#fixed;
    return [...this.#fixed, ["Authorization", `Bearer ${this.login.token}`]];
  }

  /** Counts a URL as part of the server, which named it as the place for its messages. */
  admit(url: URL): void {
    if (url.origin === this.url.origin) this.#paths.add(pathOf(url));
  }

  /** Call it before a request, so that the token does not expire on the way. */
  async ready(): Promise<void> {
    await this.login?.ready(this.link);
  }

  /** Call it with any answered exchange. True means that the request should be sent again. */
  async renew(exchange: HttpExchange): Promise<boolean> {
    const { login } = this;
    const status = exchange.response?.status;
    if (!login || (status !== 401 && status !== 403)) return false;
    // A request with no token, or with a made-up one, was meant to be refused.
    const sent = header(exchange.request.headers, "authorization");
    if (!login.secrets.some((token) => sent === `Bearer ${token}`)) return false;
    return login.renew(exchange, this.link);
  }
}

const isSameEndpoint = (a: URL, b: URL) => a.origin === b.origin && pathOf(a) === pathOf(b);
const pathOf = ({ pathname }: URL) => pathname.replace(/\/$/, "");
