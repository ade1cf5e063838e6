import type { Edit } from "../../client/draft.ts";
import type { StepOptions } from "../../client/session.ts";
import { errorCode, status, type Expectation } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { obligation } from "../../engine/obligation.ts";
import { working } from "../../engine/outcome.ts";
import { compare, sendDetectingDrops, usualControl } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { eraOf } from "../../spec/revisions.ts";
import { codeOf } from "../common/errors.ts";
import { onRequest } from "../common/forms.ts";
import { httpClauses } from "../http/clauses.ts";
import { jsonrpcClauses } from "./clauses.ts";

/** An error status is an answer of sorts, unless it says that the server broke. */
const anAnswer: Expectation = {
  wants: "an answer",
  holds: ({ response, status = 0 }) => response !== undefined || (status >= 400 && status < 500),
  jq: "(.response != null or ((.status // 0) >= 400 and .status < 500))",
  mark: ({ status }) => status?.toString(),
  clause: jsonrpcClauses.requestsAnswered,
};

/** Some servers say "no such method" of a tool, a prompt or a resource that they lack. */
const LOOKUPS = ["tools/call", "prompts/get", "resources/read", "completion/complete"];

export const unknownMethodOwed = obligation({
  id: "jsonrpc/unknown-method",
  title: "An unknown method gets error -32601",
  headline: "An unknown method does not get error -32601",
  clause: jsonrpcClauses.unknownMethod,
  covers: [httpClauses.unknownMethod],
  fix: "Answer a method that you lack with error -32601; over HTTP in 2026-07-28, with status 404.",
  arises: (asked) =>
    codeOf(asked) === ERROR.methodNotFound &&
    !LOOKUPS.includes(asked.request.method) &&
    "A method that the server lacks",
  expect: (revision) =>
    eraOf(revision) === "modern"
      ? [{ ...status(404), clause: httpClauses.unknownMethod }, errorCode(ERROR.methodNotFound)]
      : [anAnswer, { ...errorCode(ERROR.methodNotFound), atMost: "warn" }],
});

const stringId = onRequest((message) => (message.id = `unknown-${Number(message.id)}`));

export const unknownMethod: Experiment = {
  ...unknownMethodOwed,
  async run(context) {
    const { session, revision } = context;
    const control = await working(usualControl(context));
    const expect = unknownMethodOwed.expect(revision);
    const ask = async (what: string, method: string, edit?: Edit) => {
      const send = (step: StepOptions) => session.request(method, {}, { ...step, edit });
      return compare({ what, expect }, await sendDetectingDrops(session, control, send), control);
    };
    const first = await ask("An unknown method", "mcp-witness/no-such-method");
    if (first.kind !== "held") return first;
    // A server may route by the first half of the name. The id shows the rules an error with a string.
    const inFamily = (edit?: Edit) =>
      ask("An unknown method under tools/", "tools/mcp-witness-no-such-method", edit);
    if ((await inFamily(stringId)).kind !== "broken") return first;
    const second = await inFamily();
    return second.kind === "broken" ? second : first;
  },
};
