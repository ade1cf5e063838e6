/** What a server without a legacy side does with legacy habits. */
import { setHeader } from "../../client/draft.ts";
import { aResult, status, type Expectation } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { skipped, working } from "../../engine/outcome.ts";
import { compare, together, trial, usualControl } from "../../engine/trial.ts";
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { httpClauses } from "./clauses.ts";

const STRAY = "mcp-witness-stray";

export const unlessLegacyToo = ({ initializeAnswer }: ExperimentContext) =>
  initializeAnswer?.ok === true && skipped("It binds only a server that has no legacy side.");

export const getAndDelete: Experiment = {
  id: "http/get-and-delete-405",
  title: "GET and DELETE get 405",
  headline: "GET or DELETE does not get 405",
  party: "server",
  clause: httpClauses.getAndDeleteRefused,
  transports: ["http"],
  fix: "Answer GET and DELETE at the endpoint with 405.",
  unless: unlessLegacyToo,
  async run(context) {
    const control = await working(usualControl(context));
    const findings = [];
    for (const verb of ["GET", "DELETE"]) {
      const answer = await context.session.http(verb, { timeoutMs: 2000 + 10 * control.tookMs });
      answer.close();
      findings.push(compare({ what: `A ${verb}`, expect: [status(405)] }, answer, control));
    }
    return together(findings, "GET and DELETE got 405.");
  },
};

const noSessionId: Expectation = {
  wants: `an answer without ${HEADER.session}`,
  holds: ({ headers }) => header(headers, HEADER.session) === undefined,
  jq: '.headers["mcp-session-id"] == null',
  mark: ({ headers }) => header(headers, HEADER.session),
};

const ignored = (name: string) => ({
  party: "server" as const,
  transports: ["http"] as const,
  unless: unlessLegacyToo,
  what: `A request with a stray ${name}`,
  mark: `${name}: ${STRAY}`,
});

export const sessionIgnored = trial({
  ...ignored(HEADER.session),
  id: "http/session-header-ignored",
  title: "A stray Mcp-Session-Id is overlooked",
  headline: "A stray Mcp-Session-Id is not ignored",
  clause: httpClauses.sessionHeaderIgnored,
  fix: "Overlook Mcp-Session-Id, and never send one.",
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.session, STRAY) }),
  expect: [aResult, noSessionId],
});

export const lastEventIdIgnored = trial({
  ...ignored(HEADER.lastEventId),
  id: "http/last-event-id-ignored",
  title: "A stray Last-Event-ID is overlooked",
  headline: "A stray Last-Event-ID is not ignored",
  clause: httpClauses.lastEventIdIgnored,
  fix: "Overlook Last-Event-ID: streams cannot be resumed in this revision.",
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.lastEventId, STRAY) }),
  expect: [aResult],
});
