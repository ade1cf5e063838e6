/** What the rules, the probe and `settle` all read from the exchanges of a login. */
import { challengeParam } from "../wire/challenge.ts";
import { header } from "../wire/headers.ts";
import { arrayAt, stringAt } from "../wire/json.ts";
import { scopesIn } from "../wire/scopes.ts";
import type { EventOf, Login } from "./events.ts";
import type { HttpExchange } from "./exchange.ts";

export type LoginEvent = EventOf<"login">;
export type AccessEvent = EventOf<"access">;

/** Names the MCP server that an event is about. */
export function serverOf(event: LoginEvent | AccessEvent): string {
  const { request } = event.type === "login" ? event.login.challenge : event.exchange;
  return request.url.replace(/[?#].*/s, "").replace(/\/$/, "");
}

/** Names what a request asks for, so that a retry can be told from another request. */
export function operationOf({ sent, exchange }: AccessEvent): string {
  const value = sent?.kind === "messages" ? sent.messages[0]?.value : undefined;
  const method = stringAt(value, "method") ?? exchange.request.method;
  return [method, stringAt(value, "params", "name") ?? []].flat().join(" ");
}

export const statusOf = ({ response }: HttpExchange) => response?.status ?? 0;

export const challenged = ({ response }: HttpExchange, name: string) =>
  challengeParam(response?.headers ?? [], name);

export const lacksScope = (exchange: HttpExchange) =>
  statusOf(exchange) === 403 && challenged(exchange, "error") === "insufficient_scope";

export function bearerIn({ request }: HttpExchange): string | undefined {
  return /^(?:bearer|dpop) +(\S+)/i.exec(header(request.headers, "authorization") ?? "")?.[1];
}

/** Whether a 401 says that no token came. One that refuses a token calls it invalid. */
export function sawNoToken(exchange: HttpExchange): boolean {
  const words = `${challenged(exchange, "error_description")} ${exchange.response?.body?.slice(0, 500)}`;
  return /(missing|no) (bearer |access )?(authorization|token)(?! or)/i.test(words);
}

/** A request that is pushed or signed carries its parameters elsewhere. */
export const isByReference = (params: URLSearchParams) =>
  params.has("request_uri") || params.has("request");

/** The scopes that a step asks for. Undefined if it is not the step that chooses them. */
export function scopesAsked({ step, params }: LoginEvent): string[] | undefined {
  const chooses =
    step === "authorization"
      ? params?.has("response_type") && !isByReference(params)
      : params?.get("grant_type") === "client_credentials";
  return chooses ? scopesIn(params?.get("scope")) : undefined;
}

export const gotToken = ({ step, outcome }: LoginEvent) =>
  (step === "token" || step === "refresh") && outcome === "ok";

/** The parameters with which the browser is sent back. An error page has none. */
export function authorizationResponseIn({ step, answer, exchange }: LoginEvent) {
  const redirects = step === "authorization" && statusOf(exchange) < 400;
  return redirects || step === "callback" ? answer : undefined;
}

export const stringsAt = (part: Login["server"], member: string) =>
  arrayAt(part?.document, member).filter((each) => typeof each === "string");
