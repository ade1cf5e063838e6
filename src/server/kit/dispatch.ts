/** From one message of the client to its response. */
import { ERROR } from "../../spec/names.ts";
import { eraOf, LEGACY } from "../../spec/revisions.ts";
import { at, isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { idKey, type Message, type Notification, type Request } from "../../wire/jsonrpc.ts";
import { notifier, type Call } from "./call.ts";
import { earlierAnswers, InputRequired } from "./input.ts";
import { nest, type Context } from "./layer.ts";
import { knows, runMethod } from "./methods/index.ts";
import { admit, finish, isModern, newest } from "./modern.ts";
import { errorResponse, invalidParams, isId, resultResponse, RpcError } from "./rpc.ts";

export async function dispatch(
  message: Message,
  context: Context,
): Promise<JsonObject | undefined> {
  if (message.kind === "request") return respond(message, context);
  if (message.kind === "notification") heed(message, context);
  else context.session?.answered(message);
  return undefined;
}

function heed({ method, params }: Notification, { session }: Context): void {
  if (method === "notifications/initialized" && session?.revision) session.initialized = true;
  if (method === "notifications/cancelled") session?.running.get(idKey(params?.requestId))?.abort();
}

async function respond(request: Request, context: Context): Promise<JsonObject | undefined> {
  const { session, server, http } = context;
  const modern = isModern(server.definition, request, context);
  const key = idKey(request.id);
  const running = new AbortController();
  // A modern client cancels by hanging up. A legacy one may only have lost its connection.
  if (modern) http?.signal.addEventListener("abort", () => running.abort());
  if (request.method !== "initialize") session?.running.set(key, running);
  try {
    checkEnvelope(request);
    const call: Call = {
      ...(modern ? admit(server.definition, request, http?.headers) : inSession(request, context)),
      id: request.id,
      method: request.method,
      params: request.params ?? {},
      transport: context.transport,
      server,
      context,
      signal: running.signal,
      notify: notifier(context, running.signal),
    };
    const result = await resultOf(call);
    return running.signal.aborted ? undefined : resultResponse(request.id, result);
  } catch (error) {
    const id = isId(request.id) ? request.id : null;
    return running.signal.aborted ? undefined : failure(id, error, context);
  } finally {
    if (session?.running.get(key) === running) session.running.delete(key);
  }
}

function checkEnvelope({ id, value }: Request): void {
  const invalid = (why: string) => new RpcError(ERROR.invalidRequest, why, { status: 400 });
  if (value.jsonrpc !== "2.0") throw invalid('jsonrpc must be "2.0".');
  if (typeof id !== "string" && !Number.isInteger(id)) {
    throw invalid("The id must be a string or an integer.");
  }
  if (value.params !== undefined && !isObject(value.params)) {
    throw invalid("params must be an object.");
  }
  const meta = at(value, "params", "_meta");
  if (meta !== undefined && !isObject(meta)) {
    throw new RpcError(ERROR.invalidParams, "params._meta must be an object.", { status: 400 });
  }
}

function inSession(
  { method }: Request,
  { session, server }: Context,
): Pick<Call, "revision" | "client" | "session"> {
  const opening = method === "initialize" || method === "ping";
  const revision = session?.revision ?? (opening ? newest(server.definition, LEGACY) : undefined);
  if (session && revision) return { revision, client: session.client, session };
  if (!knows(method, "legacy")) throw new RpcError(ERROR.methodNotFound, "Method not found.");
  throw new RpcError(ERROR.invalidRequest, "Send initialize first.", { status: 400 });
}

async function resultOf(call: Call): Promise<JsonObject> {
  const run = nest<Call, Promise<JsonObject>>(
    call.server.layers,
    runMethod,
    (layer, next) => layer.method && (async (inner) => (await layer.method?.(inner, next)) ?? {}),
  );
  const token = at(call.params, "_meta", "progressToken");
  if (token !== undefined && !isId(token)) throw invalidParams("progressToken is of a wrong type.");
  if (eraOf(call.revision) === "legacy") return run(call);
  earlierAnswers(call);
  try {
    return finish(call, await run(call));
  } catch (error) {
    if (error instanceof InputRequired) return finish(call, error.result);
    throw error;
  }
}

export function failure(id: Json, error: unknown, context: Context): JsonObject {
  if (!(error instanceof RpcError)) {
    if (process.env.MCP_WITNESS_DEBUG) console.error(error);
    return errorResponse(id, ERROR.internal, "Internal error.");
  }
  context.status = error.detail.status;
  return errorResponse(id, error.code, error.message, error.detail.data);
}
