import { challengeParam } from "../../wire/challenge.ts";
import { header } from "../../wire/headers.ts";
import { arrayAt } from "../../wire/json.ts";
import { isAt } from "../../wire/oauth.ts";
import { isResourceMetadata, isServerMetadata, webUrl } from "../../wire/well-known.ts";
import type { Emit, EventOf, Login, LoginStepReading } from "../events.ts";
import type { HttpExchange } from "../exchange.ts";
import { lacksScope, statusOf } from "../login-facts.ts";
import { Recent } from "../recent.ts";
import { paramsOf, readLoginStep } from "./login-step.ts";

type Step = LoginStepReading["step"];

const MAX_SERVERS = 10;
const MAX_LOGINS = 40;

const ENDPOINTS: [member: string, Step][] = [
  ["authorization_endpoint", "authorization"],
  ["token_endpoint", "token"],
  ["registration_endpoint", "registration"],
];

/** The login that one MCP server has asked for. */
interface Challenged {
  refused: EventOf<"request">;
  login: Login;
  /** The metadata that the client has fetched, by URL. It may log in at any of these. */
  servers: Recent<string, NonNullable<Login["server"]>>;
  /** Where the latest request for an authorization server's metadata was redirected to. */
  redirectedTo?: string;
}

/** A request that is a step of a login. */
export interface PlacedStep {
  step: Step;
  challenged: Challenged;
}

/**
 * Follows the OAuth exchanges that MCP servers' challenges set off. An authorization server's
 * endpoints are known by the metadata that the client fetched. Without that, a request counts if
 * it looks like a step and goes to the MCP server's origin or to one that it lists.
 */
export class Logins {
  /** The latest first. */
  #challenged: Challenged[] = [];

  constructor(
    private readonly emit: Emit,
    /** A recorder stores the server's own URLs, where the metadata may name the recorder's. */
    private readonly rewritesOrigin: boolean,
  ) {}

  #isSame(a: URL | undefined, b: URL | undefined): boolean {
    return !!a && a.pathname === b?.pathname && (this.rewritesOrigin || a.origin === b.origin);
  }

  /** Takes an MCP request whose status has arrived. */
  answered(request: EventOf<"request">, at: number): void {
    const { exchange } = request;
    if (statusOf(exchange) === 401 || lacksScope(exchange)) this.#refuse(request);
    if (this.#challenged.length > 0) this.emit({ ...request, type: "access", at });
  }

  #refuse(refused: EventOf<"request">): void {
    const { exchange } = refused;
    const url = webUrl(exchange.request.url);
    const earlier = this.#challenged.find(({ login }) =>
      this.#isSame(webUrl(login.challenge.request.url), url),
    );
    const others = this.#challenged.filter((one) => one !== earlier);
    const challenged: Challenged = earlier ?? {
      refused,
      login: { challenge: exchange },
      servers: new Recent(MAX_SERVERS),
    };
    challenged.refused = refused;
    challenged.login.challenge = exchange;
    this.#challenged = [challenged, ...others].slice(0, MAX_LOGINS);
  }

  /**
   * Where several logins are under way, a request belongs to the one that it names, or else to the
   * latest that knows its origin.
   */
  place(request: { method: string; url: string }, body?: string): PlacedStep | undefined {
    const [latest] = this.#challenged;
    const asked = latest && webUrl(request.url);
    if (!asked) return undefined;
    const params = paramsOf({ ...request, body });
    const named = this.#challenged.find(({ login }) => this.#names(login, request.url, params));
    // The steps that follow, such as the registration, name no server.
    if (named) this.#challenged = [named, ...this.#challenged.filter((one) => one !== named)];
    const near = this.#challenged.filter(({ login }) => knows(login, asked, params));
    for (const challenged of [...near, latest]) {
      const step = this.#stepIn(challenged, request.url, asked, params, body);
      if (step) return { step, challenged };
    }
    return undefined;
  }

  #names(login: Login, url: string, params: URLSearchParams | undefined): boolean {
    const resource = webUrl(params?.get("resource"));
    const own = [login.challenge.request.url, login.resource?.document.resource];
    return url === pointerOf(login) || own.some((each) => this.#isSame(resource, webUrl(each)));
  }

  /** A browser's file may also hold the app's own login, at a server that no resource lists. */
  #mayServe({ login, redirectedTo }: Challenged, url: URL): boolean {
    if (this.rewritesOrigin || issuersOf(login).length === 0) return true;
    return url.href === redirectedTo || isAtListedOrigin(login, url);
  }

  #stepIn(
    challenged: Challenged,
    url: string,
    asked: URL,
    params: URLSearchParams | undefined,
    body: string | undefined,
  ): Step | undefined {
    const { login } = challenged;
    if (url === pointerOf(login) || isResourceMetadata(url)) return "resource-metadata";
    if (isServerMetadata(url))
      return this.#mayServe(challenged, asked) ? "server-metadata" : undefined;
    const back = webUrl(login.authorization?.params.get("redirect_uri"));
    const answers = ["code", "error", "state"].some((name) => params?.has(name));
    if (back && answers && isAt(asked, back)) return "callback";
    const step = login.server
      ? this.#endpointAt(asked, challenged)
      : stepByShape(login, asked, params, body);
    return step === "token" && params?.get("grant_type") === "refresh_token" ? "refresh" : step;
  }

  #endpointAt(url: URL, { login, servers }: Challenged): Step | undefined {
    for (const server of [login.server, ...servers.values()]) {
      const found = ENDPOINTS.find(([name]) => this.#isSame(webUrl(server?.document[name]), url));
      if (!found) continue;
      login.server = server;
      return found[1];
    }
    return undefined;
  }

  add({ step, challenged }: PlacedStep, exchange: HttpExchange, channel: number, endedAt: number) {
    const { refused, login, servers } = challenged;
    const reading = readLoginStep(step, exchange);
    const { params, answer: document, outcome } = reading;
    if (document && exchange.response?.status === 200) {
      if (step === "resource-metadata") login.resource = { document, exchange };
      if (step === "server-metadata") {
        login.server = servers.set(exchange.request.url, { document, exchange });
        // A client may use the document for each resource that lists this issuer.
        for (const { login: other } of this.#challenged)
          if (issuersOf(other).includes(document.issuer)) other.server ??= login.server;
      }
    }
    if (step === "server-metadata") {
      const { request, response } = exchange;
      const location = header(response?.headers ?? [], "location");
      const leads = location !== undefined && URL.canParse(location, request.url);
      challenged.redirectedTo = leads ? new URL(location, request.url).href : undefined;
    }
    if (step === "resource-metadata" && outcome === "refused") login.lacksResource = true;
    if (document && outcome === "ok") {
      if (step === "registration") login.registration = { document, exchange };
      if (step === "token" || step === "refresh") login.tokens = { document, exchange };
    }
    if (step === "authorization" && params?.has("client_id")) {
      login.authorization = { params, exchange };
    }
    const { session, revision, assumed } = refused;
    const place = { at: exchange.at, endedAt, channel, session, revision, assumed, exchange };
    this.emit({ type: "login", ...place, ...reading, login: { ...login } });
  }
}

const issuersOf = ({ resource }: Login): readonly unknown[] =>
  arrayAt(resource?.document, "authorization_servers");

/** The MCP server's own origin counts too. */
const isAtListedOrigin = (login: Login, { origin }: URL) =>
  [login.challenge.request.url, ...issuersOf(login)].some(
    (each) => webUrl(each)?.origin === origin,
  );

const pointerOf = ({ challenge }: Login) =>
  challengeParam(challenge.response?.headers ?? [], "resource_metadata");

/** Whether a login has to do with this origin. Logins that share one differ in their `resource`. */
function knows(login: Login, url: URL, params: URLSearchParams | undefined): boolean {
  const { challenge, resource, server, authorization } = login;
  const named = webUrl(params?.get("resource"));
  const own = [challenge.request.url, resource?.document.resource];
  if (named && own.every((each) => webUrl(each)?.origin !== named.origin)) return false;
  return [
    challenge.request.url,
    pointerOf(login),
    ...issuersOf(login),
    ...ENDPOINTS.map(([name]) => server?.document[name]),
    authorization?.params.get("redirect_uri"),
  ].some((each) => webUrl(each)?.origin === url.origin);
}

function stepByShape(
  login: Login,
  url: URL,
  params?: URLSearchParams,
  body = "",
): Step | undefined {
  if (!isAtListedOrigin(login, url)) return undefined;
  if (params?.has("grant_type")) return "token";
  if (params?.has("response_type") && params.has("client_id")) return "authorization";
  return body.includes('"redirect_uris"') ? "registration" : undefined;
}
