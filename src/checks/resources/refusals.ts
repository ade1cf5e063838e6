import { gist } from "../../client/gist.ts";
import { aRefusal, errorCode, type Expectation } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { inconclusive, skipped } from "../../engine/outcome.ts";
import { compare, sendDetectingDrops } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { arrayAt, brief, stringAt } from "../../wire/json.ts";
import { unlessDeclared } from "../capabilities/implemented.ts";
import { controlAmong, invalidParams, unlessAsked } from "../common/refusal-trials.ts";
import { reads } from "../common/samples.ts";
import { resourceClauses } from "./clauses.ts";

const NO_SUCH_RESOURCE = "mcp-witness://no-such-resource.invalid";
const NO_URI = "mcp-witness: [not a uri]";

/** Reads a URI that names nothing, unless the server might rightly take it for something. */
async function readNothing(context: ExperimentContext, uri: string, expect: Expectation) {
  const { session } = context;
  const control = await controlAmong(reads(context), context.list("resources"), expect);
  const templates = (await context.list("resourceTemplates")).items;
  if (templates.some((template) => /^[^:]*\{/.test(stringAt(template, "uriTemplate") ?? ""))) {
    return skipped("One of the server's templates can stand for any scheme.");
  }
  const answer = await sendDetectingDrops(session, control, (step) =>
    unlessAsked(session.request("resources/read", { uri }, step)),
  );
  const what = `A read of ${brief(uri)}`;
  const crashed = (answer.status ?? 0) >= 500 && !answer.response;
  if (expect.holds(answer) && (crashed || answer.code === ERROR.methodNotFound)) {
    return inconclusive(`${what} got ${gist(answer)}, which is not about the URI.`, { answer });
  }
  // With contents in hand, we cannot prove that there is no such resource.
  const atMost = arrayAt(answer.result, "contents").length > 0 ? "warn" : undefined;
  return compare({ what, mark: uri, expect: [{ ...expect, atMost }] }, answer, control);
}

export const resourceNotFound: Experiment = {
  id: "resources/not-found",
  title: "A missing resource gets the right error",
  headline: "A missing resource does not get the right error",
  party: "server",
  clause: resourceClauses.notFound,
  fix: "Answer with error -32602 in 2026-07-28, and with -32002 in earlier revisions.",
  explainedBy: ["capabilities/resources-implemented"],
  unless: unlessDeclared("resources"),
  run: (context) =>
    readNothing(
      context,
      NO_SUCH_RESOURCE,
      context.era === "modern" ? invalidParams : errorCode(ERROR.resourceNotFound),
    ),
};

export const invalidUri: Experiment = {
  id: "resources/invalid-uri",
  title: "A malformed URI is refused",
  headline: "A malformed URI is not refused cleanly",
  party: "server",
  clause: resourceClauses.urisValidated,
  // An empty result hands nothing over, so the URI may well have been checked.
  atMost: "warn",
  fix: "Parse the URI before using it, and answer with error -32602 if that fails.",
  explainedBy: [resourceNotFound.id],
  unless: unlessDeclared("resources"),
  run: (context) => readNothing(context, NO_URI, aRefusal),
};
