/** Finds the exchange that failed, and the session that led up to it. */
import { WitnessError } from "../../errors.ts";
import { ERROR, HEADER, MODERN_ERRORS } from "../../spec/names.ts";
import { eraOf, isRevision, type Era } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { at } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { INITIALIZE, methodOf, nameOf, versionInBody } from "../../script/step.ts";
import { symptomOf, type Symptom } from "./symptom.ts";
import { namesEndpoint, unanswered, type Turn } from "../read/turns.ts";

export interface Failed {
  /** Its place among the file's MCP exchanges, from 1. */
  number: number;
  turn: Turn;
  symptom: Symptom;
}

export interface Dispute extends Failed {
  /** The client's turns from the start of the session. The last one is `turn`. */
  session: Turn[];
}

/** A wait shorter than this may be the end of the capture, or a client that changed its mind. */
const LONG_WAIT_MS = 1000;
/** How far ahead a retry is looked for, and how many turns lead up to a failure in a replay. */
const REACH = 200;
const MCP_METHOD =
  /"method"\s*:\s*"(initialize|ping|(tools|resources|prompts|notifications|completion|logging|server|tasks|subscriptions)\\?\/)/;

export const endpointOf = ({ url }: Turn) => url?.replace(/[?#].*/s, "");

/** Leaves out the traffic of a browser that has nothing to do with MCP. */
export function mcpTurns(turns: Turn[]): Turn[] {
  const speaksMcp = ({ step }: Turn) =>
    MCP_METHOD.test(step.body?.slice(0, 65_536) ?? "") ||
    step.headers.some(([name]) => /^mcp-(session-id|method)$/i.test(name));
  const endpoints = new Set(turns.filter(speaksMcp).map(endpointOf));
  const belongs = (turn: Turn) =>
    endpoints.has(endpointOf(turn)) && !["OPTIONS", "HEAD"].includes(turn.step.verb);
  return turns.filter((turn) => turn.url === undefined || belongs(turn));
}

/** The exchanges that failed, the likeliest subject of a dispute first. */
export function failuresIn(turns: Turn[], endsAt: number): Failed[] {
  const symptoms = new Map(turns.map((turn) => [turn, symptomOf(turn)]));
  const failed = turns.flatMap((turn, index) => {
    const symptom = symptoms.get(turn);
    if (!symptom) return [];
    const later = turns
      .slice(index + 1, index + 1 + REACH)
      .filter((other) => agentOf(other) === agentOf(turn));
    const working = later.filter((other) => !symptoms.get(other));
    const waitedMs = (turn.endedAt ?? endsAt) - turn.at;
    if (isOrdinary(turn, symptom, { later, working, waitedMs })) return [];
    return [{ number: index + 1, turn, symptom, weak: isWeak(turn, symptom, later, waitedMs) }];
  });
  return failed.sort((a, b) => Number(a.weak) - Number(b.weak));
}

export function eraOfTurn({ step }: Turn): Era | undefined {
  const method = methodOf(step);
  if (method === INITIALIZE) return "legacy";
  if (method === "server/discover" || versionInBody(step) !== undefined) return "modern";
  if (header(step.headers, HEADER.method) !== undefined) return "modern";
  const version = header(step.headers, HEADER.version);
  if (isRevision(version)) return eraOf(version);
  return header(step.headers, HEADER.session) === undefined ? undefined : "legacy";
}

/** What the same client did after a failure. */
interface Sequel {
  later: Turn[];
  working: Turn[];
  waitedMs: number;
}

/** A refusal that the protocol provides for, and that the client got past. */
function isOrdinary(turn: Turn, symptom: Symptom, { later, working, waitedMs }: Sequel): boolean {
  const { status = 0, code = 0, kind } = symptom;

  const method = methodOf(turn.step);
  const retried = () => working.some((other) => nameOf(other.step) === nameOf(turn.step));
  // A stream's headers may wait for its first event, and nobody waits for the answer to a DELETE.
  if (turn.step.verb !== "POST" && (kind === "silence" || kind === "cut")) return true;
  if (kind === "silence" && waitedMs < LONG_WAIT_MS && wasCancelled(turn, later)) return true;
  const opens = ({ step }: Turn) => methodOf(step) === INITIALIZE;
  if (method === "server/discover" && later.some(opens)) return true;
  if (eraOfTurn(turn) === "modern" && working.some(opens)) return true;
  if (method === INITIALIZE && working.some((other) => eraOfTurn(other) === "modern")) return true;
  // A client of the HTTP+SSE transport learns of it by a POST that fails.
  if (method === INITIALIZE && working.some(namesEndpoint)) return true;
  if (status === 404 && header(turn.step.headers, HEADER.session) !== undefined) {
    const restart = working.findIndex(opens);
    if (restart !== -1 && working.length > restart + 1) return true;
  }
  const invitesRetry = [307, 308, 401, 403, 429].includes(status) || MODERN_ERRORS.includes(code);
  const negotiates = method === INITIALIZE && code === ERROR.invalidParams;
  return (invitesRetry || negotiates) && retried();
}

function wasCancelled(turn: Turn, later: Turn[]): boolean {
  if (turn.ending === "client-closed" && turn.head && eraOfTurn(turn) === "modern") return true;
  const ids = unanswered(turn).map(({ id }) => idKey(id));
  return later.some(({ sent }) =>
    sent.some(({ value }) => ids.includes(idKey(at(value, "params", "requestId")))),
  );
}

/** A failure that a working pair of programs also shows now and then. */
function isWeak(turn: Turn, { kind, code, status }: Symptom, later: Turn[], waitedMs: number) {
  if (turn.step.verb !== "POST" || kind === "unreachable") return true;
  if (kind === "silence") return waitedMs < LONG_WAIT_MS && later.length === 0;
  if (turn.url === undefined && kind !== "crash" && turn.sent[0]?.kind === "notification")
    return true;
  const notFound = code === ERROR.methodNotFound || code === ERROR.resourceNotFound;
  return notFound && (status ?? 404) === 404 && methodOf(turn.step) !== INITIALIZE;
}

const agentOf = ({ step }: Turn) => header(step.headers, "user-agent");

export function issuedBy({ head }: Turn): string | undefined {
  return header(head?.headers ?? [], HEADER.session);
}

/** The failure that the user names by number, or else the likeliest. */
export function disputeIn(turns: Turn[], failures: Failed[], number?: number): Dispute | undefined {
  const failed = number === undefined ? failures[0] : numbered(turns, failures, number);
  return failed && { ...failed, session: sessionOf(turns.slice(0, failed.number)) };
}

function numbered(turns: Turn[], failures: Failed[], number: number): Failed {
  const turn = turns[number - 1];
  const symptom = turn && symptomOf(turn);
  if (turn && symptom) return { number, turn, symptom };
  const numbers = failures.slice(0, 20).map((failed) => failed.number);
  throw new WitnessError(
    turn
      ? `Exchange ${number} (${nameOf(turn.step)}) did not fail.`
      : `There is no exchange ${number}: the file holds ${turns.length}.`,
    numbers.length > 0 ? `These failed: ${numbers.join(", ")}.` : "Leave --exchange out.",
  );
}

/** The turns that belong with the last one. */
export function sessionOf(turns: Turn[]): Turn[] {
  const last = turns.at(-1);
  if (!last) return [];
  const earlier =
    last.url === undefined
      ? turns.filter(({ channel }) => channel === last.channel)
      : httpSession(
          turns.filter((turn) => endpointOf(turn) === endpointOf(last)),
          last,
        );
  // A response answers a request that a new session will not repeat under the same id.
  const own = earlier.filter(
    (turn) => turn === last || turn.sent.length === 0 || turn.sent.some((one) => "method" in one),
  );
  return own.length > REACH ? [...own.slice(0, 10), ...own.slice(10 - REACH)] : own;
}

function httpSession(turns: Turn[], last: Turn): Turn[] {
  const idOf = ({ step }: Turn) => header(step.headers, HEADER.session);
  const opens = ({ step }: Turn) => methodOf(step) === INITIALIZE;
  const sameAgent = (turn: Turn) => agentOf(turn) === agentOf(last);
  const id = idOf(last);
  if (id === undefined && eraOfTurn(last) === "modern") {
    return turns.filter((turn) => sameAgent(turn) && eraOfTurn(turn) === "modern");
  }
  if (id === undefined && opens(last)) return [last];
  const openers = turns.filter((turn) => turn !== last && opens(turn));
  const opener =
    openers.findLast((turn) => id !== undefined && issuedBy(turn) === id) ??
    openers.findLast(sameAgent);
  const ids = [id, opener && issuedBy(opener)];
  return turns.slice(opener ? turns.indexOf(opener) : 0).filter((turn) => {
    if (turn === opener || turn === last) return true;
    if (idOf(turn) !== undefined) return ids.includes(idOf(turn));
    return sameAgent(turn) && !opens(turn) && eraOfTurn(turn) !== "modern";
  });
}

/** The old transport answers on a stream of its own, which a replay does not open. */
export function usesHttpSse({ session }: Dispute, all: Turn[]): boolean {
  const path = session.at(-1)?.url?.replace(/^\w+:\/\/[^/]*/, "");
  return path !== undefined && all.some((turn) => namesEndpoint(turn) && turn.text.includes(path));
}
