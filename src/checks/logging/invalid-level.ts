import { trial, usualControl } from "../../engine/trial.ts";
import { ERROR, META, USUAL_LEVEL } from "../../spec/names.ts";
import { alsoRecorded } from "../../engine/obligation.ts";
import { LOG_LEVELS } from "../../spec/shapes/common.ts";
import { stringAt } from "../../wire/json.ts";
import { codeOf } from "../common/errors.ts";
import { declares } from "../common/features.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import { invalidParams } from "../common/refusal-trials.ts";
import { levelSet } from "../common/samples.ts";
import { loggingClauses } from "./clauses.ts";

const NO_SUCH_LEVEL = "mcp-witness-no-such-level";

const experiment = trial({
  id: "logging/invalid-level",
  title: "An unknown log level gets -32602",
  headline: "An unknown log level does not get -32602",
  party: "server",
  clause: loggingClauses.invalidLevelRefused,
  fix: "Accept only the eight syslog levels, and answer any other with error -32602.",
  // If it is accepted, the session has no known level until we set it back.
  last: true,
  unless: unlessDeclared("logging"),
  what: "A log level that does not exist",
  mark: NO_SUCH_LEVEL,
  control: async (_, context) => (await levelSet(context)) ?? usualControl(context),
  async trial(session, step) {
    if (session.era === "modern") {
      return session.request(session.usual, { _meta: { [META.logLevel]: NO_SUCH_LEVEL } }, step);
    }
    const answer = await session.request("logging/setLevel", { level: NO_SUCH_LEVEL }, step);
    if (answer.ok) await session.request("logging/setLevel", { level: USUAL_LEVEL }, step);
    return answer;
  },
  expect: [invalidParams],
});

export const invalidLevel = alsoRecorded(experiment, {
  arises(asked) {
    const { request, session, reply } = asked;
    const level =
      session.era === "modern"
        ? stringAt(request.params, "_meta", META.logLevel)
        : request.method === "logging/setLevel" && stringAt(request.params, "level");
    if (typeof level !== "string" || LOG_LEVELS.includes(level)) return false;
    // Any other error may be about something else in the request.
    const aboutLevel =
      reply.response?.kind === "result" ||
      [ERROR.invalidParams, ERROR.internal].some((code) => code === codeOf(asked));
    const declared = declares(session.server.capabilities ?? {}, "logging");
    return declared && aboutLevel && "A log level that does not exist";
  },
  expect: () => [invalidParams],
});
