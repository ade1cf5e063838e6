import type { EventOf, SessionState } from "../../../capture/events.ts";
import { Recent } from "../../../capture/recent.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { broken, held } from "../../../engine/outcome.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import type { Rule } from "../../../engine/rule.ts";
import { sessionOf } from "../../../server/demo/wrap.ts";
import { HEADER } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { sessionClauses } from "../../sessions/clauses.ts";
import { around, idle, isWork } from "../controls.ts";
import { nameOf, placeOf, requestIn } from "../requests.ts";

/** A request recorded this soon after a 404 may have left before the client read that answer. */
const CROSSING_MS = 250;

export const restartsAfter404: Rule = {
  id: "client/restarts-after-404",
  title: "A 404 makes the client start again",
  headline: "The client does not start again after a 404",
  party: "client",
  clause: sessionClauses.restartedAfter404,
  transports: ["http"],
  fix: "On a 404 to a request with a session id, drop the id and send a new initialize.",
  watch(tally) {
    const gone = new WeakMap<SessionState, { first: EventOf<"response">; repeatedAt?: number }>();
    const lastGone = new Recent<string, EventOf<"response">>(100);
    /** A retry that was queued before may still go to one of these. */
    const replaced = new WeakSet<SessionState>();
    const keyOf = (event: EventOf<"request" | "response">) =>
      `${placeOf(event)} ${header(event.exchange.request.headers, "user-agent")}`;
    return {
      request(event) {
        const refusal = requestIn(event)?.method === "initialize" && lastGone.get(keyOf(event));
        if (!refusal) return;
        lastGone.delete(keyOf(event));
        const id = header(event.exchange.request.headers, HEADER.session);
        if (id === undefined) replaced.add(refusal.session);
        tally.saw(
          event,
          id === refusal.session.sessionId && {
            message:
              "After the 404, the client sent initialize with the old session id still attached.",
            marks: [`${HEADER.session}: ${id}`],
            after: [refusal],
          },
        );
      },
      response(event) {
        const { session, exchange, at } = event;
        const { method, headers } = exchange.request;
        const id = header(headers, HEADER.session);
        // Many servers answer a GET with 404 only because they have no route for it.
        if (exchange.response?.status !== 404 || method !== "POST" || id !== session.sessionId)
          return;
        if (id === undefined || replaced.has(session)) return;
        const known = gone.get(session);
        if (!known) {
          gone.set(session, { first: event });
          lastGone.set(keyOf(event), event);
          return tally.unsure(
            event,
            "A session got 404, and the capture does not show what the client did next.",
          );
        }
        if (exchange.at <= known.first.at || !requestIn(event)) return;
        const knew =
          exchange.at > known.first.at + CROSSING_MS ||
          exchange.at > (known.repeatedAt ?? Infinity);
        known.repeatedAt ??= at;
        tally.saw(event, {
          message: `After a 404, the client sent ${nameOf(event)} in the same session, and did not start a new one.`,
          marks: [`${HEADER.session}: ${id}`],
          after: [known.first],
          atMost: knew ? undefined : "warn",
        });
      },
    };
  },
};

const restarted = (scenarioRun: ScenarioRun) =>
  around(scenarioRun, 404).later.some(({ message }) => message.method === "initialize");

export const sessionEnded: Scenario = {
  name: "session-ended",
  summary: "Ends the first session, so that the client's first request in it gets 404.",
  httpOnly: true,
  layers() {
    let ended = false;
    return [
      {
        http(request, next) {
          const session = !ended && isWork(request) && sessionOf(request);
          if (session) session.end();
          ended ||= Boolean(session);
          return next(request);
        },
      },
    ];
  },
  needless: (others) => idle(others, "legacy"),
  done: restarted,
  read(scenarioRun) {
    const evidence = scenarioRun.evidence();
    if (restarted(scenarioRun))
      return held("After the 404, the client started a new session.", { evidence });
    if (!around(scenarioRun, 404).refused)
      return pending("The client made no request in a session.");
    return scenarioRun.ending === "left"
      ? broken("After the 404, the client exited and started no new session.", { evidence })
      : pending("After the 404, the client had not started a new session.", { evidence });
  },
};

export const survivesSessionEnd = clientExperiment({
  id: "client/survives-session-end",
  title: "The client carries on when its session has ended",
  headline: "The client does not carry on when its session has ended",
  feature: "new session after 404",
  clause: sessionClauses.restartedAfter404,
  transports: ["http"],
  // A program that exits has no later request to start a session for.
  atMost: "warn",
  explainedBy: ["client/restarts-after-404"],
  fix: "On a 404 to a request with a session id, send a new initialize and then the request.",
  scenarios: [sessionEnded],
});
