import { challengeParam } from "../../wire/challenge.ts";
import { arrayAt } from "../../wire/json.ts";
import { isAt } from "../../wire/oauth.ts";
import { isResourceMetadata, isServerMetadata, webUrl } from "../../wire/well-known.ts";
import type { Emit, EventOf, Login, LoginStepReading } from "../events.ts";
import type { HttpExchange } from "../exchange.ts";
import { Recent } from "../recent.ts";
import { paramsOf, readLoginStep } from "./login-step.ts";

type Step = LoginStepReading["step"];

const MAX_SERVERS = 10;

const ENDPOINTS: [member: string, Step][] = [
  ["authorization_endpoint", "authorization"],
  ["token_endpoint", "token"],
  ["registration_endpoint", "registration"],
];

/**
 * Follows the OAuth exchanges that an MCP server's latest challenge set off. An authorization
 * server's endpoints are known by the metadata that the client fetched. Without that, a request
 * counts if it looks like a step and goes to the MCP server's origin or to one that it lists.
 */
export class Logins {
  #current: { refused: EventOf<"request">; login: Login } | undefined;
  /** The metadata that the client has fetched, by URL. It may log in at any of these. */
  readonly #servers = new Recent<string, NonNullable<Login["server"]>>(MAX_SERVERS);

  constructor(
    private readonly emit: Emit,
    /** A recorder stores the server's own URLs, where the metadata may name the recorder's. */
    private readonly rewritesOrigin: boolean,
  ) {}

  #isSame(a: URL | undefined, b: URL | undefined): boolean {
    return !!a && a.pathname === b?.pathname && (this.rewritesOrigin || a.origin === b.origin);
  }

  /** Takes an MCP request that got 401 or 403. */
  refuse(refused: EventOf<"request">): void {
    const { exchange } = refused;
    const { status, headers = [] } = exchange.response ?? {};
    if (status === 403 && challengeParam(headers, "error") !== "insufficient_scope") return;
    const earlier = this.#current?.login;
    const again = this.#isSame(
      webUrl(earlier?.challenge.request.url),
      webUrl(exchange.request.url),
    );
    this.#current = { refused, login: { ...(again && earlier), challenge: exchange } };
  }

  stepOf({ method, url }: { method: string; url: string }, body?: string): Step | undefined {
    const login = this.#current?.login;
    const asked = login && webUrl(url);
    if (!asked) return undefined;
    const pointer = challengeParam(login.challenge.response?.headers ?? [], "resource_metadata");
    if (url === pointer || isResourceMetadata(url)) return "resource-metadata";
    if (isServerMetadata(url)) return "server-metadata";
    const params = paramsOf({ method, url, body });
    const back = webUrl(login.authorization?.params.get("redirect_uri"));
    const answers = ["code", "error", "state"].some((name) => params?.has(name));
    if (back && answers && isAt(asked, back)) return "callback";
    const step = login.server
      ? this.#endpointAt(asked, login)
      : stepByShape(login, asked, params, body);
    return step === "token" && params?.get("grant_type") === "refresh_token" ? "refresh" : step;
  }

  #endpointAt(url: URL, login: Login): Step | undefined {
    for (const server of [login.server, ...this.#servers.values()]) {
      const found = ENDPOINTS.find(([name]) => this.#isSame(webUrl(server?.document[name]), url));
      if (!found) continue;
      login.server = server;
      return found[1];
    }
    return undefined;
  }

  add(step: Step, exchange: HttpExchange, channel: number): void {
    if (!this.#current) return;
    const { refused, login } = this.#current;
    const reading = readLoginStep(step, exchange);
    const { params, answer: document, outcome } = reading;
    if (document && exchange.response?.status === 200) {
      if (step === "resource-metadata") login.resource = { document, exchange };
      if (step === "server-metadata") {
        login.server = this.#servers.set(exchange.request.url, { document, exchange });
      }
    }
    if (document && outcome === "ok") {
      if (step === "registration") login.registration = { document, exchange };
      if (step === "token" || step === "refresh") login.tokens = { document, exchange };
    }
    if (step === "authorization" && params?.has("client_id")) {
      login.authorization = { params, exchange };
    }
    const { session, revision, assumed } = refused;
    const place = { at: exchange.at, channel, session, revision, assumed, exchange };
    this.emit({ type: "login", ...place, ...reading, login: { ...login } });
  }
}

function stepByShape(
  login: Login,
  url: URL,
  params?: URLSearchParams,
  body = "",
): Step | undefined {
  const listed = arrayAt(login.resource?.document, "authorization_servers");
  const near = [login.challenge.request.url, ...listed];
  if (!near.some((each) => webUrl(each)?.origin === url.origin)) return undefined;
  if (params?.has("grant_type")) return "token";
  if (params?.has("response_type") && params.has("client_id")) return "authorization";
  return body.includes('"redirect_uris"') ? "registration" : undefined;
}
