/** Picks out of the transcript what the rules of features are about. */
import type { MessageEvent } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { has } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { at, isObject, type JsonObject, type JsonPath } from "../../wire/json.ts";

/** The server's final result for a request with this method. */
export function resultFor(event: MessageEvent, method: string): JsonObject | undefined {
  const { message, answers, from, revision } = event;
  if (answers?.method !== method || from !== "server" || message.kind !== "result")
    return undefined;
  const { result } = message;
  if (!isObject(result) || !revision) return undefined;
  const interim = has(revision, "roundTrips")
    ? (result.resultType ?? "complete") !== "complete"
    : answers.params?.task !== undefined && result.task !== undefined;
  return interim ? undefined : result;
}

/** The method of a notification from the server. */
export function announced({ from, message }: MessageEvent): string | undefined {
  return from === "server" && message.kind === "notification" ? message.method : undefined;
}

/** A capability of the wrong type is a flaw of shape, and still shows what was meant. */
export function declares(capabilities: JsonObject, ...path: JsonPath): boolean {
  return Boolean(at(capabilities, ...path));
}

export function authorizationIn(exchange: Exchange | undefined): string | undefined {
  return exchange?.transport === "http"
    ? header(exchange.request.headers, "authorization")
    : undefined;
}

/** A name that suggests a credential or a card's number. It is a guess, so it never fails anyone. */
export function suggestsSecret(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_.]/g, " ");
  return /\b(pass(word|wd|phrase)|secret|(api|private|secret) ?key|(access|api|auth|bearer|refresh) ?token|card ?number|cv[vc])$/i.test(
    words,
  );
}
