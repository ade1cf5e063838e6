/** What a well-behaved client sends besides the steps of a session. */
import type { HttpExchange } from "../capture/exchange.ts";
import type { Draft } from "../client/draft.ts";
import { ERROR, HEADER, MEDIA } from "../spec/names.ts";
import { header, type Header } from "../wire/headers.ts";
import { stringAt, type JsonObject } from "../wire/json.ts";
import type { Request } from "../wire/jsonrpc.ts";
import type { Played } from "./fill.ts";
import type { Step } from "./step.ts";

/** A replay has no user to ask and no model to sample, so it grants nothing. */
const RESULTS = new Map<string, JsonObject>([
  ["ping", {}],
  ["roots/list", { roots: [] }],
  ["elicitation/create", { action: "decline" }],
]);

function inSession(played: readonly Played[], verb: string, given: Header[]): Draft {
  const greetings = played
    .map(({ answer }) => answer)
    .filter(({ request }) => request?.method === "initialize");
  const id = greetings.map(({ headers }) => header(headers, HEADER.session)).findLast(Boolean);
  const version = greetings
    .map(({ result }) => stringAt(result, "protocolVersion"))
    .findLast(Boolean);
  const headers = [...given];
  if (id) headers.push([HEADER.session, id]);
  if (version) headers.push([HEADER.version, version]);
  return { verb, headers, spell: (name) => name };
}

export function replyDraft(played: readonly Played[], { id, method }: Request): Draft {
  const result = RESULTS.get(method);
  const error = { code: ERROR.methodNotFound, message: "Not in a replay" };
  const headers: Header[] = [
    ["Content-Type", MEDIA.json],
    ["Accept", `${MEDIA.json}, ${MEDIA.sse}`],
  ];
  const message = { jsonrpc: "2.0", id, ...(result ? { result } : { error }) };
  return { ...inSession(played, "POST", headers), message };
}

export function resumingDraft(played: readonly Played[], lastEventId: string): Draft {
  return inSession(played, "GET", [
    ["Accept", MEDIA.sse],
    [HEADER.lastEventId, lastEventId],
  ]);
}

/** Undefined if the server keeps no session. */
export function endingDraft(played: readonly Played[]): Draft | undefined {
  const draft = inSession(played, "DELETE", []);
  return header(draft.headers, HEADER.session) === undefined ? undefined : draft;
}

/** The step as `fetch` sends it on after this answer, or undefined if that is no redirect. */
export function redirected(step: Step, { response }: HttpExchange): Step | undefined {
  const status = response?.status ?? 0;
  if (![301, 302, 303, 307, 308].includes(status)) return undefined;
  if (status > 303 || (status < 303 && step.verb !== "POST")) return step;
  const headers = step.headers.filter(([name]) => !/^(content-|transfer-encoding$)/i.test(name));
  return { ...step, verb: "GET", headers, body: undefined };
}
