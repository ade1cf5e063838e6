/** What we send to a server to be let in: the user's fixed headers, and the token of a login. */
import type { HttpExchange } from "../capture/exchange.ts";
import { header, withDefaults, type Header } from "../wire/headers.ts";
import { basicLogin } from "./route.ts";
import { headersOf, type HttpTarget } from "./target.ts";
import type { RenewalSettings, TokenSource } from "./token-source.ts";

export class Credentials {
  /** Absent if the user gave an `Authorization` header, which takes the place of a login. */
  readonly login?: TokenSource;
  readonly #fixed: Header[];
  /** The paths of the server: its URL's, and those that it named for HTTP+SSE messages. */
  readonly #paths = new Set<string>();

  constructor(
    target: HttpTarget,
    /** The server's address. */
    readonly url: URL,
    readonly renewal: RenewalSettings,
  ) {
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
    if (!this.login || !this.#paths.has(pathOf(url)) || this.#isOtherTenant(url))
      return this.#fixed;
    return [...this.#fixed, ["Authorization", `Bearer ${this.login.token}`]];
  }

  /** Some servers choose a tenant by the query. */
  #isOtherTenant({ searchParams }: URL): boolean {
    return [...this.url.searchParams.keys()].some(
      (name) =>
        searchParams.has(name) && searchParams.get(name) !== this.url.searchParams.get(name),
    );
  }

  /** Counts a URL as part of the server, which named it as the place for its messages. */
  admit(url: URL): void {
    if (url.origin === this.url.origin) this.#paths.add(pathOf(url));
  }

  /** Call it before a request, so that the token does not expire on the way. */
  async ready(): Promise<void> {
    await this.login?.ready(this.renewal);
  }

  /** Call it with any answered exchange. True means that the request should be sent again. */
  async renew(exchange: HttpExchange): Promise<boolean> {
    const { login } = this;
    const status = exchange.response?.status;
    if (!login || (status !== 401 && status !== 403)) return false;
    // A request with no token, or with a made-up one, was meant to be refused.
    const sent = header(exchange.request.headers, "authorization");
    if (!login.secrets.some((token) => sent === `Bearer ${token}`)) return false;
    return login.renew(exchange, this.renewal);
  }
}

const isSameEndpoint = (a: URL, b: URL) =>
  a.origin === b.origin && pathOf(a) === pathOf(b) && a.search === b.search;
const pathOf = ({ pathname }: URL) => pathname.replace(/\/$/, "");
