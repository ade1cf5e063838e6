/** The places where a clause can apply. A server may keep a clause in one place and break it in another. */
import { eraOf, has, type Revision } from "./revisions.ts";

/** The requests that can be sent at any time after the handshake. */
export const METHODS = [
  "server/discover",
  "ping",
  "tools/list",
  "prompts/list",
  "resources/list",
  "resources/templates/list",
  "tools/call",
  "prompts/get",
  "resources/read",
  "completion/complete",
  "logging/setLevel",
  "subscriptions/listen",
] as const;

/** The requests that carry `Mcp-Name`. */
export const NAMED_METHODS = ["tools/call", "prompts/get", "resources/read"] as const;

export const REQUESTS = ["initialize", ...METHODS] as const;
export const MESSAGES = [...REQUESTS, "a notification"] as const;
export const OTHER_VERBS = ["GET", "DELETE"] as const;

/** Every kind of HTTP request that makes use of a session. */
export const IN_A_SESSION = [...METHODS, "a notification", "a response", "GET"] as const;

export const AFTER_HANDSHAKE = [...IN_A_SESSION, "DELETE", "a second session"] as const;

export const HTTP_REQUESTS = ["initialize", ...AFTER_HANDSHAKE] as const;

/** The kinds of value that an id or a token can have. */
export const VALUE_KINDS = ["an integer", "a string", "a string of digits"] as const;

export const UNUSUAL_IDS = [
  "zero",
  "a negative integer",
  "the empty string",
  "text that is not ASCII",
] as const;

/** A place that is a kind of request, so that a probe can be sent there. */
export type RequestPlace = (typeof HTTP_REQUESTS)[number];

export type Place =
  | RequestPlace
  | (typeof VALUE_KINDS)[number]
  | (typeof UNUSUAL_IDS)[number]
  | "an error"
  | "an unknown notification"
  | "a second stream"
  | "overlapping requests"
  | "after an earlier request"
  | "after malformed input"
  | "long input"
  | "a split character";

const isModern = (revision: Revision) => eraOf(revision) === "modern";
const isLegacy = (revision: Revision) => !isModern(revision);
const hasSessions = (revision: Revision) => has(revision, "sessions");

const ONLY_WHERE: Partial<Record<Place, (revision: Revision) => boolean>> = {
  initialize: isLegacy,
  ping: isLegacy,
  "logging/setLevel": isLegacy,
  "a response": isLegacy,
  "server/discover": isModern,
  "subscriptions/listen": isModern,
  GET: hasSessions,
  DELETE: hasSessions,
  "a second session": hasSessions,
  "a second stream": hasSessions,
};

export function existsIn(place: Place, revision: Revision): boolean {
  return ONLY_WHERE[place]?.(revision) ?? true;
}
