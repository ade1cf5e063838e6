/** Traffic for the rules about streams: two GET streams at once, and a resumption. */
import type { Answer } from "../../client/answer.ts";
import { setHeader } from "../../client/draft.ts";
import type { Session } from "../../client/session.ts";
import type { ExperimentContext, RuleTraffic } from "../../engine/experiment.ts";
import { inSpareSession } from "../../engine/places/spare-session.ts";
import { HEADER } from "../../spec/names.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { readSse } from "../../wire/sse.ts";
import { callEach, calls, succeeded } from "../common/samples.ts";

/** A server that holds a GET's headers back until its first event must not hold us up. */
const HEADERS_WAIT_MS = 250;
const REPLAY_WAIT_MS = 100;
const BRISK_MS = 1000;

function firstEventId(answer: Answer): string | undefined {
  if (!answer.call?.isStream) return undefined;
  return readSse(answer.body).flatMap((item) => (item.kind === "event" && item.id) || [])[0];
}

async function resume(session: Session, lastEventId: string, waitMs: number): Promise<void> {
  const edit = setHeader(HEADER.lastEventId, lastEventId);
  const resumed = await session.http("GET", { edit, timeoutMs: HEADERS_WAIT_MS });
  await session.request(session.usual);
  await resumed.until(() => resumed.over, waitMs);
  resumed.close();
}

/** Shows where progress goes when there is a GET stream for it to go astray on. */
async function callWhileListening(context: ExperimentContext, session: Session): Promise<void> {
  const silent = (await calls(context)).filter(({ callable, answer }) => {
    const reported = answer.messages.some(({ value }) => value.method === "notifications/progress");
    return callable.readOnly && succeeded(answer) && !reported && answer.tookMs < BRISK_MS;
  });
  await callEach(
    context,
    session,
    silent.map(({ callable }) => callable),
  );
  // What was sent on the GET stream may arrive just after the responses.
  await session.request(session.usual);
}

async function openSeveral(context: ExperimentContext, session: Session): Promise<void> {
  if (!session.ready || session.id === undefined) return;
  const gets = [1, 2].map(() => session.dispatch(session.draft("GET", undefined)));
  const waitMs = context.options.quick ? 0 : HEADERS_WAIT_MS;
  await Promise.all(gets.map((get) => get.until(() => get.status, waitMs)));
  const first = await session.request(session.usual);
  await session.request(session.usual);
  if (!context.options.quick && gets.some(({ call }) => call?.isStream))
    await callWhileListening(context, session);
  // Some servers allow one GET at a time, resumed or not.
  for (const get of gets) get.close();
  const lastEventId = firstEventId(first);
  if (lastEventId) await resume(session, lastEventId, context.options.quick ? 0 : REPLAY_WAIT_MS);
}

export const severalStreams: RuleTraffic = {
  transports: ["http"],
  revisions: revisionsWith("sessions"),
  session: "own",
  async run(context) {
    if (context.parallelSessions)
      await inSpareSession(context, (spare) => openSeveral(context, spare));
    else await openSeveral(context, await context.open());
  },
};
