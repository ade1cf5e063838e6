/** Whether a legacy client answers the server's requests at all, and under any id. */
import { answersTo } from "../../../engine/interests.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, skipped, held } from "../../../engine/outcome.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import type { Rule } from "../../../engine/rule.ts";
import { LEGACY } from "../../../spec/revisions.ts";
import { brief, isObject } from "../../../wire/json.ts";
import { jsonrpcClauses } from "../../jsonrpc/clauses.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";

export const pingResult: Rule = {
  id: "client/ping-result",
  title: "The client meets a ping with an empty result",
  headline: "The client's answer to a ping is not an empty result",
  party: "client",
  clause: lifecycleClauses.pingAnswered,
  fix: "Answer ping with the result {}.",
  watch: (tally) => ({
    only: answersTo("ping"),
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
export async function pinged(
  connection: ClientConnection,
  id?: string,
): Promise<boolean | undefined> {
  const { drops, scenarioRun } = connection;
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    const ping = {
      id: id && `${id}:${attempt}`,
      method: "ping",
      params: id ? { _meta: {} } : undefined,
    };
    if ((await connection.request(ping, scenarioRun.settings.windowMs))?.kind === "result")
      return true;
  }
  return connection.drops === drops ? false : undefined;
}

export async function measurePings(connection: ClientConnection): Promise<void> {
  const { windowMs, scripted } = connection.scenarioRun.settings;
  const both = [pingAnswered, stringIds];
  if (!connection.session) {
    for (const check of both) connection.note(check, skipped("A modern server sends no requests."));
    return;
  }
  for (const check of both)
    connection.note(check, pending("There was no stream to send a ping on."));
  if (!(await connection.until(() => connection.path(), scripted ? windowMs : undefined))) return;
  for (const check of both) connection.note(check, pending("A ping was still unanswered."));

  const attempts = { made: TRIES, failed: TRIES };
  const evidence = () => connection.evidence(/^ping$/);
  const sentAt = Date.now();
  const plain = await pinged(connection);
  if (plain === undefined) return;
  if (!plain) {
    connection.note(stringIds, inconclusive("The control, a ping with a number, got no result."));
    const message = `Neither of ${TRIES} pings got a result within ${seconds(windowMs)}.`;
    // Only a client that spoke in the meantime was surely running.
    const atMost = connection.lastHeardAt > sentAt + 500 ? undefined : "warn";
    return connection.note(
      pingAnswered,
      broken(message, { attempts, atMost, evidence: evidence() }),
    );
  }
  connection.note(pingAnswered, held("The client answered a ping.", { evidence: evidence() }));

  const named = await pinged(connection, "probe");
  if (named)
    return connection.note(stringIds, held("The client answered a ping with a string id."));
  const shown = evidence();
  if (named === undefined || !(await pinged(connection))) return;
  const message =
    "The client answers a ping whose id is a number, but not one whose id is a string.";
  connection.note(stringIds, broken(message, { attempts, evidence: shown }));
}

export const pingAnswered = clientExperiment({
  id: "client/ping-answered",
  title: "The client answers a ping",
  headline: "The client does not answer a ping",
  feature: "ping",
  clause: lifecycleClauses.pingAnswered,
  explainedBy: ["client/ping-result"],
  fix: "Read the server's requests, on the GET stream too, and answer ping with the result {}.",
});

export const stringIds = clientExperiment({
  id: "client/string-ids",
  title: "A request with a string id is answered",
  headline: "A request with a string id is not answered",
  feature: "string ids",
  clause: jsonrpcClauses.anyIdAccepted,
  revisions: LEGACY,
  explainedBy: ["client/id-echoed", "client/ping-result"],
  fix: "Keep a request's id as it came, whether it is a string or a number.",
});
