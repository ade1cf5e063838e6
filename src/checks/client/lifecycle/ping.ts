/** Whether a legacy client answers the server's requests at all, and under any id. */
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { no, pending, seconds, unsure, untested, yes } from "../../../engine/probe/reading.ts";
import type { Visit } from "../../../engine/probe/visit.ts";
import type { Rule } from "../../../engine/rule.ts";
import { LEGACY } from "../../../spec/revisions.ts";
import { brief, isObject } from "../../../wire/json.ts";
import { jsonrpcClauses } from "../../jsonrpc/clauses.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";

export const pingResult: Rule = {
  id: "client/ping-result",
  title: "The client meets a ping with an empty result",
  party: "client",
  clause: lifecycleClauses.pingAnswered,
  fix: "Answer ping with the result {}.",
  watch: (tally) => ({
    message(event) {
      const { from, message, answers, askedIn } = event;
      if (from !== "client" || answers?.method !== "ping") return;
      const result = message.kind === "result" ? message.result : undefined;
      const empty = isObject(result) && Object.keys(result).every((key) => key === "_meta");
      const got = message.kind === "error" ? `error ${message.code}` : brief(result);
      tally.saw(
        event,
        !empty && {
          message: `The client answered a ping with ${got}.`,
          // The schema's empty result is open to further members.
          atMost: isObject(result) ? "warn" : undefined,
          after: askedIn && [{ exchange: askedIn }],
        },
      );
    },
  }),
};

const TRIES = 2;

/** Whether one of a few pings gets a result. Undefined if the stream closed meanwhile. */
export async function pinged(visit: Visit, id?: string): Promise<boolean | undefined> {
  const { drops, stage } = visit;
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    const ping = {
      id: id && `${id}:${attempt}`,
      method: "ping",
      params: id ? { _meta: {} } : undefined,
    };
    if ((await visit.request(ping, stage.setting.windowMs))?.kind === "result") return true;
  }
  return visit.drops === drops ? false : undefined;
}

export async function measurePings(visit: Visit): Promise<void> {
  const { windowMs, scripted } = visit.stage.setting;
  const both = [pingAnswered, stringIds];
  if (!visit.session) {
    for (const check of both) visit.note(check, untested("A modern server sends no requests."));
    return;
  }
  for (const check of both) visit.note(check, pending("There was no stream to send a ping on."));
  if (!(await visit.until(() => visit.path(), scripted ? windowMs : undefined))) return;
  for (const check of both) visit.note(check, pending("A ping was still unanswered."));

  const attempts = { made: TRIES, failed: TRIES };
  const evidence = () => visit.evidence(/^ping$/);
  const sentAt = Date.now();
  const plain = await pinged(visit);
  if (plain === undefined) return;
  if (!plain) {
    visit.note(stringIds, unsure("The control, a ping with a number, got no result."));
    const message = `Neither of ${TRIES} pings got a result within ${seconds(windowMs)}.`;
    // Only a client that spoke in the meantime was surely running.
    const atMost = visit.lastHeardAt > sentAt + 500 ? undefined : "warn";
    return visit.note(pingAnswered, no(message, { attempts, atMost, evidence: evidence() }));
  }
  visit.note(pingAnswered, yes("The client answered a ping.", { evidence: evidence() }));

  const named = await pinged(visit, "probe");
  if (named) return visit.note(stringIds, yes("The client answered a ping with a string id."));
  const shown = evidence();
  if (named === undefined || !(await pinged(visit))) return;
  const message =
    "The client answers a ping whose id is a number, but not one whose id is a string.";
  visit.note(stringIds, no(message, { attempts, evidence: shown }));
}

export const pingAnswered = clientExperiment({
  id: "client/ping-answered",
  title: "The client answers a ping",
  feature: "ping",
  clause: lifecycleClauses.pingAnswered,
  explainedBy: ["client/ping-result"],
  fix: "Read the server's requests, on the GET stream too, and answer ping with the result {}.",
});

export const stringIds = clientExperiment({
  id: "client/string-ids",
  title: "A request with a string id is answered",
  feature: "string ids",
  clause: jsonrpcClauses.anyIdAccepted,
  revisions: LEGACY,
  explainedBy: ["client/id-echoed", "client/ping-result"],
  fix: "Keep a request's id as it came, whether it is a string or a number.",
});
