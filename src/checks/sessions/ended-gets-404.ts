import type { EventOf, SessionState, TranscriptEvent } from "../../capture/events.ts";
import { isAboutHttp } from "../../capture/refusals.ts";
import type { Answer } from "../../client/answer.ts";
import { setHeader } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { breachOf, status, type Expectation } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, skipped, working } from "../../engine/outcome.ts";
import { inOtherPlaces } from "../../engine/places/each-place.ts";
import { wasServed } from "../../engine/places/requests.ts";
import type { Rule } from "../../engine/rule.ts";
import { compare } from "../../engine/trial.ts";
import { HEADER } from "../../spec/names.ts";
import { IN_A_SESSION } from "../../spec/places.ts";
import { header } from "../../wire/headers.ts";
import { replyOf } from "../common/http-answers.ts";
import { envelopeFlaw } from "../jsonrpc/envelope.ts";
import { sessionClauses } from "./clauses.ts";

export const unlessStateless = ({ session }: ExperimentContext) =>
  session.id === undefined && skipped("The server issues no session ids.");

/** A DELETE that was answered with 200 does not prove that the server has ended the session. */
export const AFTER_DELETE: readonly Expectation[] = [
  {
    ...status(404),
    holds: (reply) => reply.status === 404 || (reply.status ?? 0) < 300,
    jq: "(.status == 404 or .status < 300)",
  },
  { ...status(404), atMost: "warn" },
];

/** Nothing ranks the faults of a request, and these call for a 400. */
function hasAnotherFault({ sent, exchange, session }: EventOf<"end">): boolean {
  const version = header(exchange.request.headers, HEADER.version) ?? session.revision;
  const sound = sent?.kind === "messages" && !sent.messages.some(envelopeFlaw);
  return !sound || (session.revision !== undefined && version !== session.revision);
}

export const endedSessionRule: Rule = {
  id: "sessions/ended-gets-404",
  places: IN_A_SESSION,
  title: "A session that has ended gets 404",
  headline: "A session that has ended does not get 404",
  party: "server",
  clause: sessionClauses.endedGets404,
  transports: ["http"],
  fix: "Answer 404 to a session id that you no longer know: only that tells a client to start again.",
  watch(tally) {
    const deleted = new WeakMap<SessionState, TranscriptEvent>();
    return {
      end(event) {
        const { exchange, session } = event;
        const reply = replyOf(event);
        if (reply.status === undefined || session.sessionId === undefined) return;
        if (isAboutHttp(reply.status)) return;
        if (header(exchange.request.headers, HEADER.session) !== session.sessionId) return;
        const end = deleted.get(session);
        if (exchange.request.method === "DELETE") {
          if (reply.status < 300 && !end) deleted.set(session, event);
        } else if (end && exchange.request.method === "POST" && exchange.at > end.at) {
          if (reply.status === 400 && hasAnotherFault(event)) return;
          const breach = breachOf("A request after DELETE", AFTER_DELETE, reply);
          tally.saw(
            event,
            breach && {
              ...breach,
              marks: [session.sessionId, ...(breach.marks ?? [])],
              after: [end],
            },
          );
        }
      },
    };
  },
};

export const endedGets404: Experiment = {
  ...endedSessionRule,
  session: "own",
  unless: unlessStateless,
  async run(context) {
    const session = await context.open();
    await working(session.greeting ?? context.byHand);
    const control = await working(session.request(session.usual));
    const deleted = await session.http("DELETE");
    if (deleted.status === 405) return skipped("The server does not let clients end a session.");
    if (deleted.failure || (deleted.status ?? 0) >= 300) {
      return inconclusive(`DELETE got ${gist(deleted)}.`, { answer: deleted });
    }
    const answer = await session.request(session.usual);
    const mark = `${HEADER.session}: ${session.id}`;
    const id = session.id ?? "";
    session.id = undefined;
    answer.before.push(deleted.exchange);
    const what = "A request after DELETE";
    const first = compare({ what, expect: AFTER_DELETE, mark }, answer, control);
    if (!context.parallelSessions) return first;
    // That 404 has shown that the session has ended, so nothing may be served in it any more.
    const judge = (other: Answer) => {
      other.before = answer.steps;
      const says = other.status === 404 || wasServed(other);
      return says
        ? compare({ what, expect: [status(404)], mark }, other)
        : inconclusive(gist(other));
    };
    const edit = setHeader(HEADER.session, id);
    return inOtherPlaces(context, { what, places: IN_A_SESSION, edit, judge }, first);
  },
};
