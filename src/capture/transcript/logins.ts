import { challengeParam } from "../../wire/challenge.ts";
import { isObject, parseJson, type JsonObject } from "../../wire/json.ts";
import { isResourceMetadata, isServerMetadata, webUrl } from "../../wire/well-known.ts";
import type { Emit, EventOf, Login } from "../events.ts";
import type { HttpExchange } from "../exchange.ts";

type Step = EventOf<"login">["step"];

const ENDPOINTS: [member: string, Step][] = [
  ["authorization_endpoint", "authorization"],
  ["token_endpoint", "token"],
  ["registration_endpoint", "registration"],
];

function documentIn({ response }: HttpExchange): JsonObject | undefined {
  const parsed = response?.status === 200 ? parseJson(response.body ?? "") : undefined;
  return parsed?.ok && isObject(parsed.value) ? parsed.value : undefined;
}

/**
 * Follows the OAuth exchanges that the latest 401 from an MCP server set off. An authorization
 * server's endpoints are known only by metadata that the client was seen to fetch.
 */
export class Logins {
  #current: { refused: EventOf<"request">; login: Login } | undefined;

  constructor(
    private readonly emit: Emit,
    /** A recorder stores the server's own URLs, where the metadata may name the recorder's. */
    private readonly rewritesOrigin: boolean,
  ) {}

  #isSame(a: URL | undefined, b: URL | undefined): boolean {
    return !!a && a.pathname === b?.pathname && (this.rewritesOrigin || a.origin === b.origin);
  }

  refuse(refused: EventOf<"request">): void {
    const { exchange } = refused;
    const again = this.#current?.login.challenge.request.url === exchange.request.url;
    this.#current = { refused, login: { ...(again && this.#current?.login), challenge: exchange } };
  }

  stepOf(url: string): Step | undefined {
    const login = this.#current?.login;
    if (!login) return undefined;
    const pointer = challengeParam(login.challenge.response?.headers ?? [], "resource_metadata");
    if (url === pointer || isResourceMetadata(url)) return "resource-metadata";
    if (isServerMetadata(url)) return "server-metadata";
    const asked = webUrl(url);
    return ENDPOINTS.find(([member]) =>
      this.#isSame(webUrl(login.server?.document[member]), asked),
    )?.[1];
  }

  add(step: Step, exchange: HttpExchange, channel: number): void {
    if (!this.#current) return;
    const { refused, login } = this.#current;
    const document = documentIn(exchange);
    if (document && step === "resource-metadata") login.resource = { document, exchange };
    if (document && step === "server-metadata") login.server = { document, exchange };
    const { session, revision, assumed } = refused;
    this.emit({
      type: "login",
      at: exchange.at,
      channel,
      session,
      revision,
      assumed,
      exchange,
      step,
      login: { ...login },
    });
  }
}
