/** A legacy session over Streamable HTTP, from its id to its end. */
import { dropHeader, setHeader } from "../../client/draft.ts";
import { status } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { skipped, working } from "../../engine/outcome.ts";
import { compare, trial, usualControl } from "../../engine/trial.ts";
import { HEADER } from "../../spec/names.ts";
import { sessionClauses } from "./clauses.ts";
import { endedSessionRule, unlessStateless } from "./ended-gets-404.ts";

const NEVER_ISSUED = "00000000-0000-4000-8000-000000000000";

export const missingId: Experiment = {
  id: "sessions/missing-id",
  title: "A request without its session id gets 400",
  headline: "A request without its session id does not get 400",
  party: "server",
  clause: sessionClauses.missingIdRefused,
  transports: ["http"],
  fix: "Answer 400 to a request that lacks Mcp-Session-Id, unless it is initialize.",
  unless: unlessStateless,
  async run(context) {
    const { session } = context;
    const control = await working(usualControl(context));
    const answer = await session.request(session.usual, {}, { edit: dropHeader(HEADER.session) });
    if (answer.ok) return skipped("The server serves a request without its session id.");
    const what = `A request without ${HEADER.session}`;
    return compare({ what, expect: [status(400)] }, answer, control);
  },
};

export const unknownId = trial({
  id: "sessions/unknown-id",
  title: "A session id that it never issued gets 404",
  headline: "A session id that was never issued does not get 404",
  party: "server",
  clause: sessionClauses.endedGets404,
  transports: ["http"],
  // The clause speaks of sessions that have ended, but after a restart a server cannot tell.
  atMost: "advisory",
  explainedBy: [endedSessionRule.id],
  fix: "Answer 404 to any session id that you do not know, so that clients recover from your restart.",
  unless: unlessStateless,
  what: "A session id that was never issued",
  mark: NEVER_ISSUED,
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.session, NEVER_ISSUED) }),
  expect: [status(404)],
});
