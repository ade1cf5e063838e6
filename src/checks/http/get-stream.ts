import type { EventOf, SessionState } from "../../capture/events.ts";
import type { Session as OurSession } from "../../client/session.ts";
import { breachOf, type Expectation } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, inconclusive, skipped, working, type Outcome } from "../../engine/outcome.ts";
import { STREAM_HEAD_MS } from "../../engine/places/requests.ts";
import { inSpareSession } from "../../engine/places/spare-session.ts";
import type { Rule } from "../../engine/rule.ts";
import { compare } from "../../engine/trial.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { acceptedTypes, header, mediaType } from "../../wire/headers.ts";
import { replyOf } from "../common/http-answers.ts";
import { httpClauses } from "./clauses.ts";

export const STREAM_OR_405: Expectation = {
  wants: "an event stream or status 405",
  holds: (reply) =>
    reply.status === 405 || (reply.status === 200 && mediaType(reply.headers) === MEDIA.sse),
  jq: `(.status == 405 or (.headers["content-type"] // "" | startswith("${MEDIA.sse}")))`,
  mark: (reply) => reply.status?.toString(),
};

export const getStreamRule: Rule = {
  id: "http/get-stream",
  places: ["GET", "a second stream"],
  title: "A GET gets a stream or a 405",
  headline: "A GET gets neither a stream nor a 405",
  party: "server",
  clause: httpClauses.getStreamOr405,
  transports: ["http"],
  fix: "Answer a GET with `Content-Type: text/event-stream`, or with 405 if you offer no stream.",
  watch(tally) {
    const opened = new WeakSet<SessionState>();
    const isFirstGet = ({ exchange: { request }, session }: EventOf<"response" | "end">) =>
      request.method === "GET" &&
      session.initialized &&
      !opened.has(session) &&
      acceptedTypes(request.headers).includes(MEDIA.sse) &&
      header(request.headers, HEADER.lastEventId) === undefined &&
      header(request.headers, HEADER.session) === session.sessionId;
    return {
      response(event) {
        if (!isFirstGet(event)) return;
        opened.add(event.session);
        const reply = replyOf(event);
        if (reply.status === 404 && event.session.sessionId !== undefined) {
          tally.unsure(event, "A GET got 404, but the session may have ended.");
        } else if (reply.status === 400 || reply.status === 403) {
          tally.unsure(event, `A GET got ${reply.status}, which may be about its other headers.`);
        } else tally.saw(event, breachOf("A GET", [STREAM_OR_405], reply));
      },
    };
  },
};

const HEAD_WAIT_MS = { quick: 300, full: 2000 };

async function tryGet(context: ExperimentContext, session: OurSession): Promise<Outcome> {
  await working(session.greeting ?? context.byHand);
  const patience =
    HEAD_WAIT_MS[context.options.quick ? "quick" : "full"] + 10 * context.byHand.tookMs;
  const answer = await session.http("GET", { timeoutMs: patience });
  const [plain, second] = await Promise.all([
    session.request(session.usual),
    answer.call?.isStream && session.http("GET", { timeoutMs: STREAM_HEAD_MS + 5 * answer.tookMs }),
  ]);
  answer.close();
  if (second) second.close();
  const control = await working(plain);
  // A server may refuse a second stream in any way, but what it accepts has to be a stream.
  if (
    second &&
    second.status === 200 &&
    !second.call?.isStream &&
    answer.exchange.transport === "http"
  ) {
    second.before.push({ ...answer.exchange, keptOpen: true });
    return compare({ what: "A second GET", expect: [STREAM_OR_405] }, second, answer);
  }
  if (answer.status === 409 && !context.parallelSessions)
    return inconclusive("A stream was open already.");
  if (answer.status !== undefined || answer.failure?.kind !== "timeout") {
    return compare({ what: "A GET", expect: [STREAM_OR_405] }, answer, control);
  }
  const message = `A GET got no headers in ${(patience / 1000).toFixed(1)} s, so a client cannot tell that its stream is open.`;
  if (context.options.quick) return skipped(message, "leave out --quick");
  const fix = "Flush the stream's headers at once, before there is an event to send.";
  const assertion = STREAM_OR_405.jq;
  return broken(message, { answer, control, assertion, fix, atMost: "advisory", final: true });
}

export const getStream: Experiment = {
  ...getStreamRule,
  // A server may allow a session one stream, and other experiments want the shared session's.
  run: (context) =>
    context.parallelSessions
      ? inSpareSession(context, (session) => tryGet(context, session))
      : tryGet(context, context.session),
};
