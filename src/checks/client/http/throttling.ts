import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import { broken, held } from "../../../engine/outcome.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { emptyAnswer, setHeader } from "../../../server/demo/wrap.ts";
import { rfcClauses } from "../../http/rfc-clauses.ts";
import { around, idle, isWork } from "../controls.ts";

const WAIT_MS = 1000;
/** Timers may fire a little early. */
const SLACK_MS = 50;

function retryIn(scenarioRun: ScenarioRun): number | undefined {
  const { refused, later } = around(scenarioRun, 429);
  const essence = (event?: (typeof later)[number]) => {
    const { method, params } = event?.message ?? {};
    return JSON.stringify([method, params?.name, params?.cursor]);
  };
  const retry = later.find((event) => essence(event) === essence(refused));
  return refused && retry && retry.at - refused.at;
}

export const throttled: Scenario = {
  name: "throttled",
  summary: "Answers the first request after the greeting with 429 and Retry-After: 1.",
  httpOnly: true,
  layers() {
    let count = 0;
    const tooMany = setHeader(emptyAnswer(429), "Retry-After", String(WAIT_MS / 1000));
    return [{ http: (request, next) => (isWork(request) && !count++ ? tooMany : next(request)) }];
  },
  needless: (others) => idle(others),
  done: (scenarioRun) => retryIn(scenarioRun) !== undefined,
  read(scenarioRun) {
    const waitedMs = retryIn(scenarioRun);
    const evidence = scenarioRun.evidence();
    if (!around(scenarioRun, 429).refused)
      return pending("The client made no request to throttle.");
    if (waitedMs === undefined) {
      return scenarioRun.ending === "left" || scenarioRun.ending === "stalled"
        ? broken("The client gave up a request that got 429, and did not send it again.", {
            evidence,
          })
        : pending("The client had not sent the throttled request again.");
    }
    const details = { evidence, measures: { waitedMs: Math.round(waitedMs) } };
    const message = `Told to wait ${seconds(WAIT_MS)}, the client tried again after ${seconds(waitedMs)}.`;
    return waitedMs >= WAIT_MS - SLACK_MS ? held(message, details) : broken(message, details);
  },
};

export const waitsAfter429 = clientExperiment({
  id: "client/waits-after-429",
  title: "After a 429 the client waits and tries again",
  headline: "After a 429 the client does not wait and try again",
  feature: "retry after 429",
  clause: rfcClauses.retryAfterRespected,
  transports: ["http"],
  fix: "On a 429, wait as long as Retry-After says and send the request again.",
  scenarios: [throttled],
});
