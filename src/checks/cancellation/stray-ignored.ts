import { refusalIn } from "../../capture/refusals.ts";
import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, skipped, working } from "../../engine/outcome.ts";
import { sendDetectingDrops, usualControl } from "../../engine/trial.ts";
import type { Clause } from "../../spec/clause.ts";
import type { JsonObject } from "../../wire/json.ts";
import { cancellationClauses as clauses } from "./clauses.ts";

export const strayCancellation: Experiment = {
  id: "cancellation/stray-ignored",
  title: "A cancellation that comes late, or names nothing, does no harm",
  headline: "A late or stray cancellation does harm",
  party: "server",
  clause: clauses.racesHandled,
  covers: [clauses.invalidIgnored],
  fix: "Look the request up, and do nothing if it is not under way.",
  last: true,
  unless: ({ era, transport }) =>
    era === "modern" &&
    transport === "http" &&
    skipped("Over HTTP this revision cancels by closing the stream."),
  async run(context) {
    const { session } = context;
    const control = await working(usualControl(context));
    const strays: [what: string, params: JsonObject, clause?: Clause][] = [
      ["a request that had been answered", { requestId: control.request?.id }],
      ["a request that was never made", { requestId: "never-made" }, clauses.invalidIgnored],
      ["no request at all", {}, clauses.invalidIgnored],
    ];
    for (const [what, params, clause] of strays) {
      const sent = await session.notify("notifications/cancelled", params);
      const answer = await sendDetectingDrops(session, control, (step) =>
        session.request(session.usual, {}, step),
      );
      if (refusalIn(answer.exchange)) await working(answer);
      if (answer.ok) continue;
      return broken(`After the cancellation of ${what}, ${session.usual} got ${gist(answer)}.`, {
        answer,
        control,
        clause,
        trial: [...control.steps, sent.exchange, answer.exchange],
        assertion: aResult.jq,
      });
    }
    return held("The server carried on after a late, an unknown and an empty cancellation.");
  },
};
