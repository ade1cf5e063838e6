/** Which turns of a file belong to one session. */
import { INITIALIZE, methodOf, versionInBody } from "../../script/step.ts";
import { HEADER } from "../../spec/names.ts";
import { eraOf, isRevision, type Era } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import type { Turn } from "../read/turns.ts";

/** How far ahead a retry is looked for, and how many turns lead up to a failure in a replay. */
export const REACH = 200;

const endpointOf = ({ url }: Turn) => url?.replace(/[?#].*/s, "");
export const agentOf = ({ step }: Turn) => header(step.headers, "user-agent");
export const sessionIdOf = ({ step }: Turn) => header(step.headers, HEADER.session);
export const opens = ({ step }: Turn) => methodOf(step) === INITIALIZE;

export function eraOfTurn({ step }: Turn): Era | undefined {
  const method = methodOf(step);
  if (method === INITIALIZE) return "legacy";
  if (method === "server/discover" || versionInBody(step) !== undefined) return "modern";
  if (header(step.headers, HEADER.method) !== undefined) return "modern";
  const version = header(step.headers, HEADER.version);
  if (isRevision(version)) return eraOf(version);
  return header(step.headers, HEADER.session) === undefined ? undefined : "legacy";
}

export function issuedBy({ head }: Turn): string | undefined {
  return header(head?.headers ?? [], HEADER.session);
}

/** The turns that belong with the last one. */
export function sessionOf(turns: Turn[]): Turn[] {
  const last = turns.at(-1);
  if (!last) return [];
  const earlier =
    last.url === undefined
      ? turns.filter(({ channel }) => channel === last.channel)
      : last.stream
        ? turns.filter(({ stream }) => stream === last.stream)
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
  const sameAgent = (turn: Turn) => agentOf(turn) === agentOf(last);
  const id = sessionIdOf(last);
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
    if (sessionIdOf(turn) !== undefined) return ids.includes(sessionIdOf(turn));
    return sameAgent(turn) && !opens(turn) && eraOfTurn(turn) !== "modern";
  });
}

/** The turn with the file's turns that led up to it, its HTTP+SSE stream first. */
export function leadingUpTo(turn: Turn, turns: Turn[]): Turn[] {
  const session = sessionOf(turns.slice(0, turns.indexOf(turn) + 1));
  return turn.stream ? [turn.stream, ...session] : session;
}
