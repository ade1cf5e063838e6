/** Whether a page from another origin can reach the server. */
import { NOWHERE } from "../../client/arguments.ts";
import { setHeader } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { headersOf, isHttp } from "../../client/target.ts";
import { aRefusal, status } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, inconclusive, skipped, working } from "../../engine/outcome.ts";
import { expecting, inOtherPlaces } from "../../engine/places/each-place.ts";
import { HTTP_REQUESTS } from "../../spec/places.ts";
import { has } from "../../spec/revisions.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { httpClauses } from "./clauses.ts";

const FOREIGN = `http://${NOWHERE}`;

/** Only then do we know that our origin is not on the server's list, and that accepting it harms. */
async function mustRefuse({ target, options, session }: ExperimentContext): Promise<boolean> {
  if (options.allowedOrigins) return true;
  if (!isHttp(target)) return false;
  const url = new URL(target.url);
  if (!isLoopback(url.hostname) || url.search !== "") return false;
  if (headersOf(target).length === 0 && url.username === "") return true;
  const edit = (draft: { anonymous?: boolean }) => (draft.anonymous = true);
  return (await session.request(session.usual, {}, { edit })).ok;
}

export const foreignOrigin: Experiment = {
  id: "http/foreign-origin",
  places: HTTP_REQUESTS,
  title: "A foreign Origin is refused",
  headline: "A foreign Origin is not refused as it should be",
  party: "server",
  clause: httpClauses.originValidated,
  covers: [httpClauses.originForbidden],
  transports: ["http", "sse"],
  fix: "Compare `Origin`, when there is one, with a list of your own, and answer 403 to any other.",
  unless: ({ options }) =>
    options.allowedOrigins?.includes("*") && skipped("You said that any origin is allowed."),
  async run(context) {
    const { session, revision } = context;
    const control = await working(session.request(session.usual));
    const edit = setHeader("Origin", FOREIGN);
    const answer = await session.request(session.usual, {}, { edit });
    const what = `A request from the origin ${FOREIGN}`;
    const mark = `Origin: ${FOREIGN}`;
    // The status is prescribed for Streamable HTTP alone, whichever revision HTTP+SSE carries.
    const strict = has(revision, "originGets403") && context.transport === "http";
    const assertion = strict ? ".status == 403" : aRefusal.jq;
    if (answer.ok) {
      const known = await mustRefuse(context);
      const doubt = " We do not know its list of origins; --allowed-origin tells us.";
      return broken(`${what} was served.${known ? "" : doubt}`, {
        ...{ answer, control, assertion, marks: [mark] },
        headline: "A foreign Origin is accepted",
        atMost: known ? undefined : "warn",
      });
    }
    if (!strict && !aRefusal.holds(answer)) {
      return inconclusive(`${what} got ${gist(answer)}.`, { answer, assertion });
    }
    // Having refused it here, the server has shown that the origin is not on its list.
    const expect = strict ? [{ ...status(403), clause: httpClauses.originForbidden }] : [aRefusal];
    const probe = expecting({ what, expect, mark }, edit, HTTP_REQUESTS);
    return inOtherPlaces(context, probe, probe.judge(answer, control));
  },
};
