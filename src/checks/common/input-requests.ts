/**
 * What a server asks of a client, and the client's answers, alike in both eras: as requests and
 * responses in a legacy session, or as `inputRequests` and `inputResponses` in a modern one.
 */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Breach } from "../../engine/check.ts";
import type { MessageFilter, Rule } from "../../engine/rule.ts";
import { ERROR, META } from "../../spec/names.ts";
import {
  arrayAt,
  at,
  isObject,
  objectAt,
  stringAt,
  type JsonObject,
  type JsonPath,
} from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";

export const SAMPLING = "sampling/createMessage";
export const ELICITATION = "elicitation/create";
export const ROOTS = "roots/list";

export interface Ask {
  method: string;
  params: JsonObject;
  /** Where the message holds `params`. */
  path: JsonPath;
  /** The client's, if the capture shows them. */
  capabilities: JsonObject | undefined;
}

const NONE: readonly never[] = [];

export function asksIn({ from, message, session, answers }: MessageEvent): readonly Ask[] {
  if (from !== "server") return NONE;
  if (session.era === "modern") {
    const requests = message.kind === "result" && objectAt(message.result, "inputRequests");
    if (!requests) return NONE;
    return Object.entries(requests).map(([key, request]) => ({
      method: stringAt(request, "method") ?? "",
      params: objectAt(request, "params") ?? {},
      path: ["result", "inputRequests", key, "params"],
      capabilities: objectAt(answers?.params, "_meta", META.clientCapabilities),
    }));
  }
  const capabilities = session.ambiguous ? undefined : session.client.capabilities;
  if (message.kind === "request") {
    return [
      { method: message.method, params: message.params ?? {}, path: ["params"], capabilities },
    ];
  }
  if (message.kind !== "error" || message.code !== ERROR.urlElicitationRequired) return NONE;
  // The error is no request, so it needs no capability.
  return arrayAt(message.error, "data", "elicitations").map((params, index) => ({
    method: ELICITATION,
    params: isObject(params) ? params : {},
    path: ["error", "data", "elicitations", index],
    capabilities: undefined,
  }));
}

const holdsAsks: MessageFilter = (event) => asksIn(event).length > 0;

/** The test returns undefined for an ask that has nothing that the rule is about. */
export function eachAsk(
  method: string,
  test: (ask: Ask, event: MessageEvent) => Breach | false | undefined,
): Rule["watch"] {
  return (tally) => ({
    when: holdsAsks,
    message(event) {
      for (const ask of asksIn(event)) {
        const outcome = ask.method === method ? test(ask, event) : undefined;
        if (outcome !== undefined) tally.saw(event, outcome);
      }
    },
  });
}

export interface InputReply {
  /** The `params` of the ask. */
  asked: JsonObject;
  result: JsonObject;
  /** Where the message holds `result`. */
  path: JsonPath;
}

const OPEN_ROUNDS = 256;

/** A retry repeats the request, and the state that it was given. */
function roundOf({ method, params }: Request, state: unknown): string {
  // What a poll of a task shows is answered by an update of that task.
  if (method.startsWith("tasks/")) return JSON.stringify([params?.taskId]);
  return JSON.stringify([method, params?.name, params?.uri, params?.arguments, state]);
}

/** All that `followReplies` needs to see. */
export const mayBearOnReplies: MessageFilter = ({ session, from, answers }) =>
  session.era === "modern" || (from === "client" && answers !== undefined);

/** Returns a function that gives the client's results, in an event, for asks with this method. */
export function followReplies(method: string): (event: MessageEvent) => readonly InputReply[] {
  const rounds = new WeakMap<SessionState, Recent<string, JsonObject>>();
  return ({ from, message, answers, session }) => {
    if (session.era === "legacy") {
      const result = answers?.method === method && message.kind === "result" && message.result;
      return from === "client" && isObject(result)
        ? [{ asked: answers?.params ?? {}, result, path: ["result"] }]
        : NONE;
    }
    if (message.kind === "result" && answers) {
      const requests = objectAt(message.result, "inputRequests");
      if (!requests) return NONE;
      const open = rounds.get(session) ?? new Recent<string, JsonObject>(OPEN_ROUNDS);
      rounds.set(session, open);
      open.set(roundOf(answers, at(message.result, "requestState")), requests);
    }
    if (message.kind !== "request" || !message.params?.inputResponses) return NONE;
    const requests = rounds.get(session)?.get(roundOf(message, message.params.requestState));
    return Object.entries(objectAt(message.params, "inputResponses") ?? {}).flatMap(
      ([key, result]) =>
        at(requests, key, "method") === method && isObject(result)
          ? [
              {
                asked: objectAt(requests, key, "params") ?? {},
                result,
                path: ["params", "inputResponses", key],
              },
            ]
          : [],
    );
  };
}

/** The capability that each ask needs. */
export const NEEDS = new Map([
  [SAMPLING, "sampling"],
  [ELICITATION, "elicitation"],
  [ROOTS, "roots"],
]);

export function offersTools(params: JsonObject): boolean {
  return params.tools !== undefined || params.toolChoice !== undefined;
}

export function modeOf(params: JsonObject): string {
  return stringAt(params, "mode") ?? "form";
}

/** An empty capability stands for the form mode. */
export function hasMode(capabilities: JsonObject, mode: string): boolean {
  const [form, url] = ["form", "url"].map((name) => at(capabilities, "elicitation", name));
  return Boolean(mode === "url" ? url : form || !url);
}
