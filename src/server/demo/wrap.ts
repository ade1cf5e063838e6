/** Helpers for writing faults and freedoms. Those that return hooks are spread into one. */
import { HEADER } from "../../spec/names.ts";
import { header, withHeader, withoutHeader, type Header } from "../../wire/headers.ts";
import { isObject, objectAt, parseJson, type JsonObject } from "../../wire/json.ts";
import { messagesIn, type Message } from "../../wire/jsonrpc.ts";
import { mirrorsOf } from "../../wire/mirrored.ts";
import type { Call } from "../kit/call.ts";
import { textResult, type Awaitable, type Tool } from "../kit/definition.ts";
import type { Chunk, Context, HttpAnswer, IncomingRequest, Layer } from "../kit/layer.ts";
import { isModern, schemaFor } from "../kit/modern.ts";
import { isStream } from "../kit/transports/http.ts";
import { objectSchema } from "./orders/tools.ts";

export { errorResponse, notification, resultResponse, RpcError } from "../kit/rpc.ts";
export { emptyAnswer, jsonAnswer, refusal } from "../kit/transports/answers.ts";
export { ConnectionCut, isStream } from "../kit/transports/http.ts";

type Methods = string | RegExp;

function matches(methods: Methods, method: unknown): boolean {
  if (typeof method !== "string") return false;
  return typeof methods === "string" ? methods === method : methods.test(method);
}

/** Edits the finished result of some methods in place. */
export function editResult(
  methods: Methods,
  edit: (result: JsonObject, context: Context) => unknown,
): Pick<Layer, "outgoing"> {
  return {
    outgoing({ result }, context) {
      if (isObject(result) && matches(methods, context.request?.method)) edit(result, context);
    },
  };
}

/** Edits the errors of one code in place. */
export function editError(
  code: number,
  edit: (error: JsonObject, context: Context) => unknown,
): Pick<Layer, "outgoing"> {
  return {
    outgoing({ error }, context) {
      if (isObject(error) && error.code === code) edit(error, context);
    },
  };
}

/** Edits the `params` of the server's own notifications or requests in place. */
export function editParams(
  methods: Methods,
  edit: (params: JsonObject, context: Context) => unknown,
): Pick<Layer, "outgoing"> {
  return {
    outgoing(message, context) {
      if (!matches(methods, message.method)) return;
      edit((message.params = objectAt(message, "params") ?? {}), context);
    },
  };
}

/** Edits the capabilities that the server declares, and leaves what it does as it is. */
export function editCapabilities(
  edit: (capabilities: JsonObject, context: Context) => unknown,
): Pick<Layer, "outgoing"> {
  return editResult(/^(initialize|server\/discover)$/, ({ capabilities }, context) => {
    if (isObject(capabilities)) edit(capabilities, context);
  });
}

/** Takes over some methods. `proceed` gives the clean result. */
export function onMethod(
  methods: Methods,
  handle: (call: Call, proceed: (call?: Call) => Promise<JsonObject>) => Awaitable<JsonObject>,
): Pick<Layer, "method"> {
  return {
    method: (call, next) =>
      matches(methods, call.method) ? handle(call, (other = call) => next(other)) : next(call),
  };
}

/** Adds a read-only tool at the head of the list. `listing` overrides any part of it. */
export function addTool(
  listing: JsonObject,
  run: Tool["run"] = () => textResult("Done."),
): Pick<Layer, "setup"> {
  const base = { name: "extra", description: "An extra tool.", inputSchema: objectSchema() };
  const whole = { ...base, annotations: { readOnlyHint: true }, ...listing };
  return { setup: ({ tools }) => void tools.unshift({ listing: whole, run }) };
}

/** Edits each HTTP answer in place. */
export function editAnswer(
  edit: (answer: HttpAnswer, request: IncomingRequest) => unknown,
): Pick<Layer, "http"> {
  return {
    async http(request, next) {
      const answer = await next(request);
      await edit(answer, request);
      return answer;
    },
  };
}

/** Rewrites each event or comment of every SSE answer. Return "" to drop one. */
export function editEvents(
  edit: (event: string, request: IncomingRequest, index: number) => Awaitable<Chunk>,
): Pick<Layer, "http"> {
  return editAnswer((answer, request) => {
    const { body } = answer;
    if (!isStream(body)) return;
    answer.body = (async function* () {
      let index = 0;
      for await (const event of body) yield await edit(event.toString(), request, index++);
    })();
  });
}

/** Answers the HTTP requests that `pick` has an answer for, and passes on the rest. */
export function intercept(
  pick: (request: IncomingRequest) => Awaitable<HttpAnswer | false | undefined>,
): Pick<Layer, "http"> {
  return { http: async (request, next) => (await pick(request)) || next(request) };
}

/** The first message in a request's body. */
export function messageIn(request: IncomingRequest): Message | undefined {
  return messagesIn(request.body)[0];
}

export function isModernRequest(request: IncomingRequest): boolean {
  const route = { transport: "http", http: request } as const;
  return isModern(request.server.definition, messageIn(request), route);
}

/** The JSON of an answer that is no stream. */
export function jsonIn({ body }: HttpAnswer): JsonObject | undefined {
  const parsed = typeof body === "string" ? parseJson(body) : undefined;
  return parsed?.ok && isObject(parsed.value) ? parsed.value : undefined;
}

/** A copy of a request or an answer with a header set, or without it if the value is undefined. */
export function setHeader<T extends { headers: Header[] }>(
  of: T,
  name: string,
  value: string | undefined,
): T {
  const headers =
    value === undefined ? withoutHeader(of.headers, name) : withHeader(of.headers, name, value);
  return { ...of, headers };
}

/** A modern request whose chosen mirrored headers are put right, so that no flaw in them shows. */
export function updateMirroredHeaders(
  request: IncomingRequest,
  chosen: (name: string) => boolean,
): IncomingRequest {
  const message = messageIn(request);
  if (!message || !isModernRequest(request)) return request;
  return mirrorsOf(message.value, schemaFor(request.server.definition, message.value))
    .filter(({ name }) => chosen(name))
    .reduce((mended, { name, value }) => setHeader(mended, name, value), request);
}

/** The header's value, only if its name is spelt exactly so. */
export function headerSpelt({ headers }: IncomingRequest, name: string): string | undefined {
  return headers.find(([other]) => other === name)?.[1];
}

/** The legacy session that a request names, if it is alive. */
export function sessionOf({ headers, server }: IncomingRequest) {
  const id = header(headers, HEADER.session);
  return [...server.sessions].find((session) => session.id === id);
}

/** A wait that never ends. */
export function never<T>(): Promise<T> {
  return new Promise(() => {});
}
