/**
 * Inspects what is inside `params`, `result` and `error.data`. The envelope, `resultType`, and
 * whether the protocol's own `_meta` members are present have clauses and checks elsewhere.
 */
import { ERROR, META } from "../names.ts";
import { has, type Revision } from "../revisions.ts";
import { inputRequests, urlParams } from "./client-features.ts";
import { clientCapabilities, implementation, logLevel, task } from "./common.ts";
import { inspect, type Inspection } from "./inspect.ts";
import { METHODS, type Method } from "./methods.ts";
import {
  all,
  array,
  identifier,
  inRevision,
  modern,
  object,
  string,
  type Members,
  type Shape,
} from "./shape.ts";

type Side = keyof typeof METHODS;
type Fields = Record<string, unknown>;

const withMeta = (members: Members) => object({ "_meta?": object(members) });

const requestMeta = withMeta({
  "progressToken?": identifier,
  [`${META.version}?`]: modern(string),
  [`${META.clientInfo}?`]: modern(implementation),
  [`${META.clientCapabilities}?`]: modern(clientCapabilities),
  [`${META.logLevel}?`]: modern(logLevel),
});
const notificationMeta = withMeta({ [`${META.subscriptionId}?`]: modern(identifier) });
const resultMeta = withMeta({ [`${META.serverInfo}?`]: modern(implementation) });

const inputRequired = object({ "inputRequests?": inputRequests, "requestState?": string });
const createdTask = object({ task: object(task) });
const elicitationsNeeded = object({ data: object({ elicitations: array(urlParams) }) });

function methodOf(from: Side, name: string, revision: Revision): Method | undefined {
  const method = METHODS[from].get(name);
  return inRevision(method?.params, revision) && method;
}

/** Whether a revision lets this side send a request or notification of that name. */
export function isDefined(from: Side, method: string, revision: Revision): boolean {
  return methodOf(from, method, revision) !== undefined;
}

/** Paths start inside `params`. Undefined for a method that the revision does not define. */
export function inspectParams(
  from: Side,
  call: { method: string; params?: Fields },
  revision: Revision,
): Inspection | undefined {
  const method = methodOf(from, call.method, revision);
  if (!method) return undefined;
  const meta = method.result ? requestMeta : notificationMeta;
  return inspect(call.params ?? {}, all(method.params, meta), revision);
}

/** Paths start inside `result`. Undefined for a method or a `resultType` of an extension. */
export function inspectResult(
  from: Side,
  request: { method: string; params?: Fields },
  result: Fields,
  revision: Revision,
): Inspection | undefined {
  const complete = methodOf(from === "server" ? "client" : "server", request.method, revision);
  const shape =
    complete?.result && (interimShape(request.params, result, revision) ?? complete.result);
  const { resultType = "complete" } = has(revision, "roundTrips") ? result : {};
  if (!shape || (resultType !== "complete" && resultType !== "input_required")) return undefined;
  return inspect(result, all(shape, resultMeta), revision);
}

function interimShape(
  params: Fields | undefined,
  result: Fields,
  revision: Revision,
): Shape | undefined {
  if (has(revision, "roundTrips") && result.resultType === "input_required") return inputRequired;
  // A receiver that does not run the request as a task answers it in the ordinary way.
  return has(revision, "tasks") && params?.task && result.task ? createdTask : undefined;
}

/** Paths start inside `error`. Undefined unless a feature prescribes the data of this error. */
export function inspectError(error: Fields, revision: Revision): Inspection | undefined {
  return error.code === ERROR.urlElicitationRequired &&
    isDefined("server", "notifications/elicitation/complete", revision)
    ? inspect(error, elicitationsNeeded, revision)
    : undefined;
}
