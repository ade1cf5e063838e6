/** What a server owes to a request that it cannot serve, and to a ping. */
import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../../../spec/clauses/protocol/lifecycle.ts";
import { metaClauses } from "../../../spec/clauses/protocol/meta.ts";
import { versioningClauses } from "../../../spec/clauses/protocol/versioning.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { eraOf } from "../../../spec/revisions.ts";
import { arrayAt, at, isObject, objectAt } from "../../../wire/json.ts";
import { aResult, errorCode, status, type Expectation } from "../../../engine/expectations.ts";
import { flawsIn } from "./mirrored.ts";
import { obligation, type Asked } from "../../../engine/obligation.ts";

const codeOf = ({ reply }: Asked) => reply.response?.kind === "error" && reply.response.code;

const listsVersions: Expectation = {
  wants: "its versions in `data.supported`",
  holds({ response }) {
    const listed = arrayAt(response?.value, "error", "data", "supported");
    return listed.length > 0 && listed.every((version) => typeof version === "string");
  },
  jq: "(.response.error.data.supported | length > 0)",
};

const repeatsVersion: Expectation = {
  wants: "our version in `data.requested`",
  holds: ({ request, response }) =>
    at(response?.value, "error", "data", "requested") ===
    at(request, "params", "_meta", META.version),
  jq: '(.response.error.data.requested | type == "string")',
};

export const unknownVersion = obligation({
  id: "versioning/unknown-version",
  title: "An unknown version gets error -32022",
  clause: versioningClauses.unsupportedVersion,
  fix: "Answer 400 with error -32022, your versions in `data.supported` and the client's in `data.requested`.",
  arises: (asked) =>
    codeOf(asked) === ERROR.unsupportedVersion &&
    at(asked.request.params, "_meta", META.version) !== undefined &&
    flawsIn(asked).length === 0 &&
    "A version that the server lacks",
  expect: () => [status(400), errorCode(ERROR.unsupportedVersion), listsVersions, repeatsVersion],
});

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

export const unknownMethod = obligation({
  id: "jsonrpc/unknown-method",
  title: "An unknown method gets error -32601",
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

export const missingField = obligation({
  id: "meta/missing-field",
  title: "A request without required _meta is refused",
  clause: metaClauses.missingFieldRefused,
  covers: [metaClauses.stateless],
  fix: "Answer error -32602, over HTTP with status 400, when `_meta` lacks the version or the client's capabilities.",
  arises(asked) {
    const meta = objectAt(asked.request.params, "_meta");
    const lacks = at(meta, META.version) && at(meta, META.clientCapabilities) === undefined;
    const otherFault = [ERROR.methodNotFound, ERROR.unsupportedVersion].some(
      (code) => code === codeOf(asked),
    );
    const alone = flawsIn(asked).length === 0 && !otherFault;
    return lacks === true && alone && "A request without `clientCapabilities`";
  },
  expect: () => [status(400), errorCode(ERROR.invalidParams)],
});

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

export const ping = obligation({
  id: "lifecycle/ping",
  title: "A ping gets an empty result",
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
