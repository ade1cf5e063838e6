/** What a server without a legacy side does with legacy habits. */
import { setHeader } from "../../../client/draft.ts";
import { aResult, gist, status, type Expectation } from "../../../engine/expectations.ts";
import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import { versioningClauses } from "../../../spec/clauses/protocol/versioning.ts";
import { HEADER } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import type { Experiment, Lab } from "../../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, working } from "../../../engine/finding.ts";
import { compare, together, trial, usualControl } from "../../../engine/trial.ts";

const STRAY = "mcp-witness-stray";

const unless = ({ initializeAnswer }: Lab) =>
  initializeAnswer?.ok === true && skipped("It binds only a server that has no legacy side.");

const getAndDelete: Experiment = {
  id: "http/get-and-delete-405",
  title: "GET and DELETE get 405",
  party: "server",
  clause: httpClauses.getAndDeleteRefused,
  transports: ["http"],
  fix: "Answer GET and DELETE at the endpoint with 405.",
  unless,
  async run(lab) {
    const control = await working(usualControl(lab));
    const findings = [];
    for (const verb of ["GET", "DELETE"]) {
      const answer = await lab.session.http(verb, { timeoutMs: 2000 + 10 * control.tookMs });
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
  unless,
  what: `A request with a stray ${name}`,
  mark: `${name}: ${STRAY}`,
});

const sessionIgnored = trial({
  ...ignored(HEADER.session),
  id: "http/session-header-ignored",
  title: "A stray Mcp-Session-Id is overlooked",
  clause: httpClauses.sessionHeaderIgnored,
  fix: "Overlook Mcp-Session-Id, and never send one.",
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.session, STRAY) }),
  expect: [aResult, noSessionId],
});

const lastEventIdIgnored = trial({
  ...ignored(HEADER.lastEventId),
  id: "http/last-event-id-ignored",
  title: "A stray Last-Event-ID is overlooked",
  clause: httpClauses.lastEventIdIgnored,
  fix: "Overlook Last-Event-ID: streams cannot be resumed in this revision.",
  trial: (session, step) =>
    session.request(session.usual, {}, { ...step, edit: setHeader(HEADER.lastEventId, STRAY) }),
  expect: [aResult],
});

const namesVersions: Experiment = {
  id: "versioning/initialize-names-versions",
  title: "A refused initialize names the versions",
  party: "server",
  clause: versioningClauses.initializeNamesVersions,
  fix: "Name your versions in the error for `initialize`: it is all that a legacy client can show.",
  single: true,
  unless,
  run({ initializeAnswer: answer, revision }) {
    if (answer?.response?.kind !== "error") {
      return Promise.resolve(inconclusive(`initialize got ${answer ? gist(answer) : "no error"}.`));
    }
    const shown = {
      answer,
      assertion: `${aResult.jq} or (.response.error | tojson | contains("${revision}"))`,
    };
    return Promise.resolve(
      JSON.stringify(answer.response.error).includes(revision)
        ? held(`The error for initialize names ${revision}.`, shown)
        : broken(`initialize got ${gist(answer)}, which does not name ${revision}.`, shown),
    );
  },
};

export const modernOnlyExperiments = [
  getAndDelete,
  sessionIgnored,
  lastEventIdIgnored,
  namesVersions,
];
