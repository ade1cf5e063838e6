/** A server that closes a stream before its response, and says in `retry` when to come back. */
import { appliesTo } from "../../../engine/check.ts";
import { broken, held } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { revisionIn } from "../../../engine/probe/revision-in.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { isStream, sessionOf } from "../../../server/demo/wrap.ts";
import { HEADER } from "../../../spec/names.ts";
import { has, revisionsWith } from "../../../spec/revisions.ts";
import { header } from "../../../wire/headers.ts";
import { streamClauses } from "../../streams/clauses.ts";
import { idle, isWork, PLAIN } from "../controls.ts";
import { settings } from "../tolerance/answers.ts";

/** Longer than the second that the official SDKs wait by themselves, so that heeding it shows. */
const RETRY_MS = 1500;

const closings = new WeakMap<ScenarioRun, { at: number; retryMs: number; waitedMs?: number }>();

const sseRetry: Scenario = {
  name: "sse-retry",
  summary: "Closes the first answer's stream after an event id and a retry field.",
  httpOnly: true,
  confirmed: true,
  layers: (scenarioRun) => [
    settings({ answers: "sse", resumable: true }),
    {
      async http(request, next) {
        const closing = closings.get(scenarioRun);
        if (closing && request.method === "GET" && header(request.headers, HEADER.lastEventId)) {
          closing.waitedMs ??= Math.round(performance.now() - closing.at);
        }
        const answer = await next(request);
        const revision = sessionOf(request)?.revision;
        const { body } = answer;
        const mayClose = revision && has(revision, "primingEvents") && isWork(request);
        if (!mayClose || closings.has(scenarioRun) || !isStream(body)) return answer;
        const retryMs = Math.min(RETRY_MS, Math.round(0.6 * scenarioRun.settings.windowMs));
        closings.set(scenarioRun, { at: performance.now(), retryMs });
        for await (const priming of body) {
          return { ...answer, body: `retry: ${retryMs}\n${priming.toString()}` };
        }
        return answer;
      },
    },
  ],
  needless(others) {
    const revision = revisionIn(others(PLAIN));
    const foreign = revision && !appliesTo(resumesClosedStream, revision);
    return foreign ? `It has no part in ${revision}.` : idle(others);
  },
  done: (scenarioRun) => closings.get(scenarioRun)?.waitedMs !== undefined,
  read(scenarioRun) {
    const closing = closings.get(scenarioRun);
    if (!closing) return pending("The client made no request whose stream may be closed.");
    const { retryMs, waitedMs } = closing;
    const evidence = scenarioRun.evidence();
    if (waitedMs !== undefined) {
      return held(`The client resumed the stream after ${waitedMs} ms; retry said ${retryMs}.`, {
        evidence,
        measures: { retryMs, waitedMs },
      });
    }
    return scenarioRun.hadItsTime
      ? broken("The server closed a stream before its response, and no GET came to resume it.", {
          evidence,
        })
      : pending("The client had not resumed the closed stream.");
  },
};

// Whether it came back too soon is for the rule client/retry-respected to say.
export const resumesClosedStream = clientExperiment({
  id: "client/resumes-closed-stream",
  title: "The client resumes a stream that the server closed",
  headline: "The client does not resume a stream that the server closed",
  feature: "closed stream resumed",
  clause: streamClauses.polled,
  transports: ["http"],
  revisions: revisionsWith("primingEvents"),
  explainedBy: ["client/reads-sse-answers", "client/skips-priming-events"],
  fix: "When a stream ends before its response, wait as retry says and send a GET with Last-Event-ID.",
  scenarios: [sseRetry],
});
