/** What a reply has to show. The same expectation judges a live answer, a recorded one and a fixture. */
import { MEDIA } from "../spec/names.ts";
import type { Clause } from "../spec/clause.ts";
import { mediaType, type Header } from "../wire/headers.ts";
import { brief, stringAt, type JsonObject } from "../wire/json.ts";
import type { Response } from "../wire/jsonrpc.ts";
import type { Ceiling } from "./check.ts";
import type { Breach } from "./rule.ts";

export interface Reply {
  /** The message that it answers. */
  request: JsonObject | undefined;
  /** Over HTTP. */
  status: number | undefined;
  headers: Header[];
  body: string;
  response?: Response;
  failure?: { detail: string };
}

export interface Expectation {
  /** A noun phrase: "status 400". */
  wants: string;
  holds(reply: Reply): boolean;
  /** The same test, over the answer as `replay` hands it to jq. */
  jq: string;
  /** The bytes that decide, when it does not hold. */
  mark?(reply: Reply): string | undefined;
  atMost?: Ceiling;
  clause?: Clause;
}

const statusMark = ({ status }: Reply) => status?.toString();
const codeMark = ({ response }: Reply) =>
  response?.kind === "error" ? response.code?.toString() : response && '"result"';

/** On stdio, where there is no status, it holds. */
export const status = (...codes: number[]): Expectation => ({
  wants: `status ${codes.join(" or ")}`,
  holds: (reply) => reply.status === undefined || codes.includes(reply.status),
  jq: `(.status == null or ${codes.map((code) => `.status == ${code}`).join(" or ")})`,
  mark: statusMark,
});

export const errorCode = (code: number): Expectation => ({
  wants: `error ${code}`,
  holds: ({ response }) => response?.kind === "error" && response.code === code,
  jq: `.response.error.code == ${code}`,
  mark: codeMark,
});

export const aResult: Expectation = {
  wants: "a result",
  holds: ({ response }) => response?.kind === "result",
  jq: '(.response // {} | has("result"))',
  mark: (reply) => codeMark(reply) ?? statusMark(reply),
};

export const aResponse: Expectation = {
  wants: "a JSON-RPC response",
  holds: ({ response }) => response !== undefined,
  jq: ".response != null",
  mark: statusMark,
};

/** An error status, or a JSON-RPC error. */
export const aRefusal: Expectation = {
  wants: "a refusal",
  holds: (reply) => (reply.status ?? 0) >= 400 || reply.response?.kind === "error",
  jq: "((.status // 0) >= 400 or .response.error != null)",
  mark: statusMark,
};

/** What came back, in a few words: "400 and error -32020 ("Mismatch")". */
export function gist(reply: Reply): string {
  const { response, failure } = reply;
  if (failure && !response) return `nothing (${failure.detail})`;
  const content = contentOf(reply);
  return reply.status === undefined ? content : `${reply.status} and ${content}`;
}

function contentOf({ response, headers, body, status }: Reply): string {
  if (response?.kind === "result") return "a result";
  if (response) {
    const message = stringAt(response.error, "message");
    return `error ${response.code ?? "without a code"}${message ? ` (${brief(message, 60)})` : ""}`;
  }
  if (status === undefined) return "no response";
  const type = mediaType(headers);
  if (type === "text/html") return "an HTML page";
  if (type === MEDIA.sse) return "an event stream without a response";
  return body === "" ? "no body" : `the body ${brief(body, 60)}`;
}

/** The first expectation that a reply misses. `what` names the request, and starts the sentence. */
export function breachOf(
  what: string,
  expectations: readonly Expectation[],
  reply: Reply,
): Breach | undefined {
  const missed = expectations.filter((expectation) => !expectation.holds(reply));
  const worst = missed.find(({ atMost }) => !atMost) ?? missed[0];
  if (!worst) return undefined;
  const alike = missed.filter(({ atMost }) => atMost === worst.atMost);
  const due = alike
    .slice(0, 2)
    .map(({ wants }) => wants)
    .join(" and ");
  return {
    message: `${what} got ${gist(reply)}, not ${due}.`,
    marks: alike.flatMap((expectation) => expectation.mark?.(reply) ?? []),
    assertion: assertionOf(worst.atMost ? expectations : expectations.filter((e) => !e.atMost)),
    atMost: worst.atMost,
    clause: worst.clause,
  };
}

export function assertionOf(expectations: readonly Expectation[]): string {
  return expectations.map(({ jq }) => jq).join(" and ");
}
