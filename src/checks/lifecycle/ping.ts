import { aResult, type Expectation } from "../../engine/expectations.ts";
import { obligation } from "../../engine/obligation.ts";
import { trial } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { at, isObject } from "../../wire/json.ts";
import { lifecycleClauses } from "./clauses.ts";

const nothingInIt: Expectation = {
  wants: "an empty result",
  holds({ response }) {
    const result = at(response?.value, "result");
    return isObject(result) && Object.keys(result).every((key) => key === "_meta");
  },
  jq: "(.response.result | del(._meta) == {})",
  mark: () => '"result"',
  // The schema lets any result carry more members, though the prose asks for none.
  atMost: "warn",
};

export const pingOwed = obligation({
  id: "lifecycle/ping",
  title: "A ping gets an empty result",
  headline: "A ping does not get an empty result",
  clause: lifecycleClauses.pingAnswered,
  fix: "Answer `ping` with the result `{}`.",
  // A refusal with an error status is about the request's headers or its session.
  arises: ({ request, session, reply }) =>
    request.method === "ping" &&
    session.initialized &&
    reply.response !== undefined &&
    (reply.status ?? 200) === 200 &&
    (reply.response.kind === "result" || reply.response.code === ERROR.methodNotFound) &&
    "A ping",
  expect: () => [aResult, nothingInIt],
});

export const ping = trial({
  ...pingOwed,
  what: "A ping",
  trial: (session, step) => session.request("ping", {}, step),
});
