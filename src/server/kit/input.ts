/** Asking the client for input: a request in the legacy era, another round trip in the modern. */
import { createHmac, timingSafeEqual } from "node:crypto";
import { ERROR } from "../../spec/names.ts";
import { has } from "../../spec/revisions.ts";
import { at, isObject, objectAt, type JsonObject } from "../../wire/json.ts";
import type { Call } from "./call.ts";
import { invalidParams, RpcError } from "./rpc.ts";

const CAPABILITIES = {
  "elicitation/create": "elicitation",
  "sampling/createMessage": "sampling",
  "roots/list": "roots",
} as const;
export type InputMethod = keyof typeof CAPABILITIES;

/** A person may have to answer. */
const PATIENCE_MS = 10 * 60_000;

/** Thrown to end a modern request with an `input_required` result. */
export class InputRequired extends Error {
  constructor(readonly result: JsonObject) {
    super("input required");
  }
}

/** Thrown when a legacy client cannot or does not answer. A tool reports it as its own error. */
export class NoInput extends Error {}

export function canAsk(
  { client, revision }: Pick<Call, "client" | "revision">,
  method: InputMethod,
): boolean {
  const declared = objectAt(client.capabilities, CAPABILITIES[method]);
  if (!declared || method !== "elicitation/create") return declared !== undefined;
  // We ask with forms, which a client that names only the URL mode does not show.
  return has(revision, "elicitation") && (declared.form !== undefined || !declared.url);
}

/**
 * The client's answer. In the modern era the handler runs again from its start on the retry, so
 * it must ask before it changes anything. `key` tells its questions apart.
 */
export async function ask(
  call: Call,
  key: string,
  method: InputMethod,
  params: JsonObject = {},
): Promise<JsonObject> {
  if (has(call.revision, "roundTrips")) return fromRetry(call, key, { method, params });
  if (!call.session || !canAsk(call, method)) {
    throw new NoInput(`This needs a client that declares ${CAPABILITIES[method]}.`);
  }
  if (!call.session.initialized) throw new NoInput("Send notifications/initialized first.");
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS).unref();
  call.signal.addEventListener("abort", () => patience.abort());
  const send = (message: JsonObject) => call.context.send(message);
  const response = await call.session.request(send, { method, params }, patience.signal);
  clearTimeout(timer);
  if (response?.kind === "result" && isObject(response.result)) return response.result;
  throw new NoInput(`The client gave no result for ${method}.`);
}

function fromRetry(
  call: Call,
  key: string,
  request: { method: InputMethod; params: JsonObject },
): JsonObject {
  if (!canAsk(call, request.method)) {
    const name = CAPABILITIES[request.method];
    throw new RpcError(ERROR.missingCapability, `This needs the ${name} capability.`, {
      data: { requiredCapabilities: { [name]: name === "elicitation" ? { form: {} } : {} } },
      status: 400,
    });
  }
  const answers = { ...objectAt(call.params, "inputResponses"), ...earlierAnswers(call) };
  const answer = at(answers, key);
  if (isObject(answer)) return answer;
  if (answer !== undefined) throw invalidParams(`inputResponses.${key} must be an object.`);
  throw inputRequired(call, { [key]: request }, answers);
}

export function inputRequired(
  call: Call,
  inputRequests: JsonObject | undefined,
  answers: JsonObject = {},
): InputRequired {
  const state = { answers, expires: Date.now() + PATIENCE_MS };
  const payload = Buffer.from(JSON.stringify(state)).toString("base64url");
  const requestState = `${payload}.${signature(call, payload)}`;
  return new InputRequired({ resultType: "input_required", inputRequests, requestState });
}

/** What the request's `requestState` holds. It throws unless we issued it, for this request. */
export function earlierAnswers(call: Call): JsonObject {
  const { requestState, inputResponses } = call.params;
  if (inputResponses !== undefined && !isObject(inputResponses)) {
    throw invalidParams("inputResponses must be an object.");
  }
  if (requestState === undefined) return {};
  const payload = typeof requestState === "string" ? (requestState.split(".")[0] ?? "") : "";
  const given = Buffer.from(typeof requestState === "string" ? requestState : "");
  const expected = Buffer.from(`${payload}.${signature(call, payload)}`);
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw invalidParams("requestState was not issued for this request.");
  }
  const state: unknown = JSON.parse(Buffer.from(payload, "base64url").toString());
  if (Number(at(state, "expires")) < Date.now()) throw invalidParams("requestState has expired.");
  return objectAt(state, "answers") ?? {};
}

function signature({ server, method, params }: Call, payload: string): string {
  const args = Object.entries(objectAt(params, "arguments") ?? {}).sort();
  return createHmac("sha256", server.definition.stateKey)
    .update(JSON.stringify([method, params.name ?? params.uri, args, payload]))
    .digest("base64url");
}
