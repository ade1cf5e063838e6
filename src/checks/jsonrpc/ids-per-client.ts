/** Clients number their requests without regard to each other, so two of them often use one id. */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, skipped, working, type Outcome } from "../../engine/outcome.ts";
import { inSpareSession } from "../../engine/places/spare-session.ts";
import { sendDetectingDrops } from "../../engine/trial.ts";
import { assertionFor, worked } from "../../engine/try-variation.ts";
import { onRequest } from "../common/forms.ts";
import { jsonrpcClauses } from "./clauses.ts";

/** Clear of the ids that a session gives out itself. */
let lastId = 4e6;

async function tryWith(context: ExperimentContext, other: Session): Promise<Outcome> {
  const ask = (session: Session, id: number): Promise<Answer> =>
    sendDetectingDrops(session, context.byHand, (step) =>
      session.request(session.usual, {}, { ...step, edit: onRequest((m) => (m.id = id)) }),
    );
  const both = (id: number, otherId: number) =>
    Promise.all([ask(context.session, id), ask(other, otherId)]);
  const id = ++lastId;
  const answers = await both(id, id);
  const answer = answers.find((one) => !worked(one));
  if (!answer) return held("Two clients used one id at once, and each got its answer.");
  const [control] = await Promise.all((await both(++lastId, ++lastId)).map(working));
  const rival = answers.filter((one) => one !== answer);
  const message = `When two clients used the id ${id} at once, one got ${answer.ok ? "a result with another id" : gist(answer)}; with two ids, both work.`;
  const trial = [
    ...answers.flatMap(({ before }) => before),
    ...[...rival, answer].map(({ exchange }) => exchange),
  ];
  return broken(message, { answer, control, trial, together: 2, assertion: assertionFor(answer) });
}

export const idsPerClient: Experiment = {
  id: "jsonrpc/ids-per-client",
  title: "Two clients may use the same id at once",
  headline: "A request fails when another client uses the same id",
  party: "server",
  clause: jsonrpcClauses.requestsAnswered,
  places: ["a second session", "overlapping requests"],
  transports: ["http"],
  explainedBy: ["jsonrpc/overlapping-requests"],
  fix: "Keep the requests that are under way for each session or connection, and not in one table by id.",
  unless: ({ parallelSessions }) =>
    !parallelSessions && skipped("The server holds one session at a time."),
  run: (context) => inSpareSession(context, (other) => tryWith(context, other)),
};
