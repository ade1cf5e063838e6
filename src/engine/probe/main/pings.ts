/** Whether a legacy client answers the server's requests at all, and under any id. */
import { CLIENT } from "../checks.ts";
import { no, pending, seconds, unsure, untested, yes } from "../reading.ts";
import type { Visit } from "../visit.ts";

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
  const both = [CLIENT.ping, CLIENT.stringIds];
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
    visit.note(CLIENT.stringIds, unsure("The control, a ping with a number, got no result."));
    const message = `Neither of ${TRIES} pings got a result within ${seconds(windowMs)}.`;
    // Only a client that spoke in the meantime was surely running.
    const atMost = visit.lastHeardAt > sentAt + 500 ? undefined : "warn";
    return visit.note(CLIENT.ping, no(message, { attempts, atMost, evidence: evidence() }));
  }
  visit.note(CLIENT.ping, yes("The client answered a ping.", { evidence: evidence() }));

  const named = await pinged(visit, "probe");
  if (named)
    return visit.note(CLIENT.stringIds, yes("The client answered a ping with a string id."));
  const shown = evidence();
  if (named === undefined || !(await pinged(visit))) return;
  const message =
    "The client answers a ping whose id is a number, but not one whose id is a string.";
  visit.note(CLIENT.stringIds, no(message, { attempts, evidence: shown }));
}
