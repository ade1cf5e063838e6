/** A legacy session over Streamable HTTP, from its id to its end. */
import { dropHeader, setHeader } from "../../../client/draft.ts";
import { gist, status } from "../../../engine/expectations.ts";
import {
  AFTER_DELETE,
  endedSession,
  getStream,
} from "../../../judge/rules/obligations/statuses.ts";
import { STREAM_OR_405 } from "../../../judge/rules/obligations/statuses.ts";
import { sessionClauses } from "../../../spec/clauses/protocol/sessions.ts";
import { HEADER } from "../../../spec/names.ts";
import type { Experiment, Lab } from "../../../engine/experiment.ts";
import { broken, inconclusive, skipped, working } from "../../../engine/finding.ts";
import { compare, trial, usualControl } from "../../../engine/trial.ts";

const NEVER_ISSUED = "00000000-0000-4000-8000-000000000000";
const HEAD_WAIT_MS = { quick: 300, full: 2000 };

const unlessStateless = ({ session }: Lab) =>
  session.id === undefined && skipped("The server issues no session ids.");

const missingId: Experiment = {
  id: "sessions/missing-id",
  title: "A request without its session id gets 400",
  party: "server",
  clause: sessionClauses.missingIdRefused,
  transports: ["http"],
  fix: "Answer 400 to a request that lacks Mcp-Session-Id, unless it is initialize.",
  unless: unlessStateless,
  async run(lab) {
    const { session } = lab;
    const control = await working(usualControl(lab));
    const answer = await session.request(session.usual, {}, { edit: dropHeader(HEADER.session) });
    if (answer.ok) return skipped("The server serves a request without its session id.");
    const what = `A request without ${HEADER.session}`;
    return compare({ what, expect: [status(400)] }, answer, control);
  },
};

const ended: Experiment = {
  ...endedSession,
  session: "own",
  unless: unlessStateless,
  async run(lab) {
    const session = await lab.open();
    await working(session.greeting ?? lab.byHand);
    const control = await working(session.request(session.usual));
    const deleted = await session.http("DELETE");
    if (deleted.status === 405) return skipped("The server does not let clients end a session.");
    if (deleted.failure || (deleted.status ?? 0) >= 300) {
      return inconclusive(`DELETE got ${gist(deleted)}.`, { answer: deleted });
    }
    const answer = await session.request(session.usual);
    session.id = undefined;
    answer.before.push(deleted.exchange);
    return compare({ what: "A request after DELETE", expect: AFTER_DELETE }, answer, control);
  },
};

const unknownId = trial({
  id: "sessions/unknown-id",
  title: "A session id that it never issued gets 404",
  party: "server",
  clause: sessionClauses.endedGets404,
  transports: ["http"],
  // The clause speaks of sessions that have ended, but after a restart a server cannot tell.
  atMost: "advisory",
  explainedBy: [endedSession.id],
  fix: "Answer 404 to any session id that you do not know, so that clients recover from your restart.",
  unless: unlessStateless,
  what: "A session id that was never issued",
  mark: NEVER_ISSUED,
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.session, NEVER_ISSUED) }),
  expect: [status(404)],
});

const stream: Experiment = {
  ...getStream,
  async run(lab) {
    // A server may allow a session one stream, and other experiments want the shared session's.
    const session = lab.roomy ? await lab.open() : lab.session;
    await working(session.greeting ?? lab.byHand);
    const patience = HEAD_WAIT_MS[lab.options.quick ? "quick" : "full"] + 10 * lab.byHand.tookMs;
    const answer = await session.http("GET", { timeoutMs: patience });
    answer.close();
    const control = await working(session.request(session.usual));
    if (answer.status === 409 && !lab.roomy) return inconclusive("A stream was open already.");
    if (answer.status !== undefined || answer.failure?.kind !== "timeout") {
      return compare({ what: "A GET", expect: [STREAM_OR_405] }, answer, control);
    }
    const message = `A GET got no headers in ${(patience / 1000).toFixed(1)} s, so a client cannot tell that its stream is open.`;
    if (lab.options.quick) return skipped(message, "leave out --quick");
    const fix = "Flush the stream's headers at once, before there is an event to send.";
    const assertion = STREAM_OR_405.jq;
    return broken(message, { answer, control, assertion, fix, atMost: "advisory", final: true });
  },
};

export const sessionExperiments = [missingId, ended, unknownId, stream];
