/** What a reply has to show. The same expectation judges a live answer, a recorded one and a fixture. */
import { gist, type ReceivedAnswer } from "../client/gist.ts";
import type { Clause } from "../spec/clause.ts";
import type { Ceiling } from "./check.ts";
import type { Breach } from "./check.ts";

export interface Expectation {
  /** A noun phrase: "status 400". */
  wants: string;
  holds(reply: ReceivedAnswer): boolean;
  /** The same test, over the answer as `replay` hands it to jq. */
  jq: string;
  /** The bytes that decide, when it does not hold. */
  mark?(reply: ReceivedAnswer): string | undefined;
  atMost?: Ceiling;
  clause?: Clause;
}

const statusMark = ({ status }: ReceivedAnswer) => status?.toString();
const codeMark = ({ response }: ReceivedAnswer) =>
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

/** The first expectation that a reply misses. `what` names the request, and starts the sentence. */
export function breachOf(
  what: string,
  expectations: readonly Expectation[],
  reply: ReceivedAnswer,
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
