/** Tells the failed exchanges that stopped the client from those that it got past. */
import { DISCOVER, INITIALIZE, methodOf, nameOf } from "../../script/step.ts";
import { ERROR } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import type { SessionFile } from "../read/session-file.ts";
import { asks, endpointNamedBy, paramsIn, pathOf, type Turn } from "../read/turns.ts";
import { failureAt, waitedMs, type SessionFailure } from "./dispute.ts";
import { isUse, succeeded } from "./job.ts";
import { agentOf, eraOfTurn, issuedBy, opens, REACH, sessionIdOf } from "./session.ts";
import { symptomOf, type Symptom } from "./symptom.ts";

/** A shorter wait may be the end of the capture, or a user who changed their mind. */
const LONG_WAIT_MS = 1000;

/** A failed turn, with what the same client did around it. */
interface Aftermath {
  turn: Turn;
  symptom: Symptom;
  later: Turn[];
  /** Those of the later turns that worked. */
  working: Turn[];
  /** A call, a read or a prompt had worked before it. */
  afterUse: boolean;
  shortWait: boolean;
}

const known = new WeakMap<SessionFile, SessionFailure[]>();

/** The failed exchanges that the client did not get past, in the order of the file. */
export function unresolvedIn(file: SessionFile): SessionFailure[] {
  const failures = known.get(file) ?? find(file);
  known.set(file, failures);
  return failures;
}

function find(file: SessionFile): SessionFailure[] {
  const { turns } = file;
  const symptoms = new Map(turns.map((turn) => [turn, symptomOf(turn)]));
  const firstUse = turns.findIndex((turn) => isUse(turn) && succeeded(turn));
  const openedAt = new Map(turns.filter(opens).map((turn) => [issuedBy(turn), turn.at]));
  /** A session that was already open beside this turn's is no sequel to it. */
  const isBeside = (other: Turn, turn: Turn) => {
    const [id, own] = [sessionIdOf(other), sessionIdOf(turn)];
    return id && own && id !== own && (openedAt.get(id) ?? Infinity) < turn.at;
  };
  return turns.flatMap((turn, index) => {
    const symptom = symptoms.get(turn);
    if (!symptom) return [];
    const later = turns
      .slice(index + 1, index + 1 + REACH)
      .filter(
        (other) =>
          (isLoginProbe(turn) || agentOf(other) === agentOf(turn)) && !isBeside(other, turn),
      );
    const aftermath = {
      turn,
      symptom,
      later,
      working: later.filter((other) => !symptoms.get(other)),
      afterUse: firstUse !== -1 && firstUse < index,
      shortWait:
        symptom.kind === "silence" &&
        (waitedMs(turn, file) < LONG_WAIT_MS || isCancelledByUser(turn)) &&
        !namesTimeout(turn),
    };
    if (WAYS_PAST.some((way) => way(aftermath))) return [];
    return [{ ...failureAt(turn, symptom), weak: isWeak(aftermath) }];
  });
}

/** A GET that only asks whether a login is needed. It often comes from another HTTP library. */
function isLoginProbe(turn: Turn): boolean {
  const { verb, headers } = turn.step;
  return verb === "GET" && !sessionIdOf(turn) && /json/i.test(header(headers, "accept") ?? "");
}

const WAYS_PAST = [retried, redirected, fellBack, restarted, didWithout, changedItsMind];

function retried({ turn, working }: Aftermath): boolean {
  const subject = (one: Turn) => {
    const { uri, name, cursor } = paramsIn(one) ?? {};
    return JSON.stringify([nameOf(one.step), uri, name, cursor !== undefined]);
  };
  const wanted = subject(turn);
  const sameArguments = (other: Turn) =>
    JSON.stringify(paramsIn(other)?.arguments) === JSON.stringify(paramsIn(turn)?.arguments);
  // A model that corrects its arguments has got past the refusal of the first ones.
  const corrects =
    turn.responses[0]?.message.kind === "error" && codeIn(turn) === ERROR.invalidParams;
  return working.some((other) => subject(other) === wanted && (corrects || sameArguments(other)));
}

function codeIn({ responses: [first] }: Turn): number | undefined {
  return first?.message.kind === "error" ? first.message.code : undefined;
}

/** The client sent the same request to the new address, so that one decides. */
function redirected({ turn, later }: Aftermath): boolean {
  const location = header(turn.head?.headers ?? [], "location");
  if (!location || !URL.canParse(location, turn.url)) return false;
  const path = new URL(location, turn.url).pathname;
  return later.some(
    ({ step, url }) =>
      step.verb === turn.step.verb && step.body === turn.step.body && pathOf(url) === path,
  );
}

/** It was a probe, and the client went on in the other era or on the other transport. */
function fellBack({ turn, later, working }: Aftermath): boolean {
  const method = methodOf(turn.step);
  if (method === DISCOVER && later.some(opens)) return true;
  if (eraOfTurn(turn) === "modern") return working.some(opens);
  if (method !== INITIALIZE || turn.stream) return false;
  return working.some((other) => eraOfTurn(other) === "modern" || endpointNamedBy(other));
}

/** The session had ended, and a new one did some work. */
function restarted({ turn, symptom, working }: Aftermath): boolean {
  if (symptom.status !== 404 || sessionIdOf(turn) === undefined) return false;
  const restart = working.findIndex(opens);
  return restart !== -1 && working.slice(restart + 1).some(isUse);
}

/** The client did not need the answer: a GET stream, a notification, a list that it never uses. */
function didWithout({ turn, symptom, later, working, afterUse }: Aftermath): boolean {
  const { verb } = turn.step;
  if (verb === "DELETE") return true;
  // A stream's headers may wait for its first event.
  if (verb === "GET" && symptom.kind === "silence" && sessionIdOf(turn) !== undefined) return true;
  if (verb === "GET") {
    const stray = sessionIdOf(turn) === undefined && later.some(asks);
    return stray || afterUse || working.some(asks);
  }
  const method = methodOf(turn.step);
  if (method === INITIALIZE || method === "tools/list" || isUse(turn)) return false;
  if (symptom.kind === "crash") return false;
  const lacking = symptom.code === ERROR.methodNotFound;
  const wentOn = working.some((other) => asks(other) && !opens(other));
  return wentOn || (afterUse && (lacking || method === "notifications/cancelled"));
}

const namesTimeout = ({ cancelled }: Turn) =>
  /time[sd]? ?out|deadline/i.test(cancelled?.reason ?? "");

export const isCancelledByUser = (turn: Turn): boolean =>
  /user|stop|interrupt/i.test(turn.cancelled?.reason ?? "") && !namesTimeout(turn);

function changedItsMind({ turn, shortWait, working, afterUse }: Aftermath): boolean {
  return shortWait && turn.gaveUpAt !== undefined && (afterUse || working.some(asks));
}

function isWeak({ turn, symptom: { kind, code, status }, later, shortWait }: Aftermath): boolean {
  if (turn.step.verb !== "POST" || kind === "unreachable") return true;
  if (kind === "silence") return shortWait && later.length === 0;
  if (turn.url === undefined && kind !== "crash" && turn.sent[0]?.kind === "notification")
    return true;
  const notFound = code === ERROR.methodNotFound || code === ERROR.resourceNotFound;
  return notFound && (status ?? 404) === 404 && !opens(turn);
}
