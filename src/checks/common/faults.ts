/** What the faults of several areas share. */
import { LOGGED_IN, oauth } from "../../server/demo/modules/oauth.ts";
import type { Fault } from "../../server/demo/switches.ts";
import {
  addTool,
  editResult,
  errorResponse,
  messageIn,
  onMethod,
  RpcError,
} from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import { textResult, type ServerDefinition, type Tool } from "../../server/kit/definition.ts";
import type { Context, IncomingRequest, Layer } from "../../server/kit/layer.ts";
import { ERROR } from "../../spec/names.ts";
import { eraOf, LEGACY, MODERN, revisionsWith, span, type Revision } from "../../spec/revisions.ts";
import { header } from "../../wire/headers.ts";
import { arrayAt, isObject, type JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";

export const MODERN_HTTP = { transports: ["http"], revisions: MODERN } as const;

/** A fault that is named after the one check that it trips. */
export function fault(name: string, summary: string, ...parts: Partial<Fault>[]): Fault {
  return Object.assign({ name, summary, trips: [name] }, ...parts) as Fault;
}

export const ON_STDIO = { transports: ["stdio"] } as const;
export const ON_HTTP = { transports: ["http"] } as const;
export const IN_LEGACY = { revisions: LEGACY };
export const IN_MODERN = { revisions: MODERN };
export const IN_SESSIONS = { ...ON_HTTP, revisions: revisionsWith("sessions") };

export const inModern = ({ revision }: Context) =>
  revision !== undefined && eraOf(revision) === "modern";

/** Every request is answered with a stream. */
export const STREAMING: Pick<Layer, "setup"> = {
  setup: ({ http }) => void (http.answers = "sse"),
};

/** Replaces the response to one method with the messages that `replace` returns. */
export function atResponse(
  method: string,
  replace: (response: JsonObject, context: Context) => JsonObject[] | undefined,
): Pick<Layer, "outgoing"> {
  return {
    outgoing: (message, context) =>
      message.method === undefined && context.request?.method === method
        ? replace(message, context)
        : undefined,
  };
}

/** The same for a result alone. A refusal that became a stream would lose its HTTP status. */
export const atResult: typeof atResponse = (method, replace) =>
  atResponse(method, (response, context) =>
    "result" in response ? replace(response, context) : undefined,
  );

interface Parts extends Omit<Fault, "name" | "summary" | "trips"> {
  /** A tool to add. It is named after the fault, so that faults can be combined. */
  tool?: { listing?: Partial<Tool["listing"]>; run?: Tool["run"] };
}

/** A fault that is named after the check that it trips. In other revisions it answers cleanly. */
export function featureFault(name: string, summary: string, { tool, ...parts }: Parts): Fault {
  const shows = (revision: Revision) => parts.revisions?.includes(revision) ?? true;
  const method: Layer["method"] = (call, next) =>
    parts.method && shows(call.revision) ? parts.method(call, next) : next(call);
  const run: Tool["run"] = (args, call) =>
    tool?.run && shows(call.revision) ? tool.run(args, call) : textResult("Done.");
  const adding = tool && addTool({ name: name.replace(/\W/g, "_"), ...tool.listing }, run);
  return { name, summary, trips: [name], ...parts, method, ...adding };
}

export const withTool = (listing: Partial<Tool["listing"]>, run?: Tool["run"]) => ({
  tool: { listing, run },
});

export const from = (first: Revision, last?: Revision) => ({ revisions: span(first, last) });
export const MODERN_ONLY = from("2026-07-28");
export const LEGACY_ONLY = from("2024-11-05", "2025-11-25");

export const notFound = (status?: number) => () => {
  throw new RpcError(ERROR.methodNotFound, "Method not found.", { status });
};

export const has = ({ headers }: IncomingRequest, name: string) =>
  header(headers, name) !== undefined;

export const modernOnly = {
  ...MODERN_HTTP,
  setup: (definition: ServerDefinition) => void (definition.revisions = MODERN),
};

/** Answers the requests that `dislikes` picks with an error. */
export const refusing = (dislikes: (request: Request) => unknown): Layer => ({
  message: (message, next) =>
    message.kind === "request" && dislikes(message)
      ? errorResponse(message.id, ERROR.invalidParams, "Invalid request.")
      : next(message),
});

export const hasKey = (value: unknown, test: RegExp) =>
  Object.keys(value ?? {}).some((k) => test.test(k));

export const asks = (request: IncomingRequest, method: string) =>
  messageIn(request)?.value.method === method;

export const LIST = "prompts/list";

export const LISTEN = "subscriptions/listen";

/** Sends a notification while it answers each `prompts/get`. */
export const alsoSending = (send: (call: Call) => void) =>
  onMethod("prompts/get", (call, proceed) => {
    send(call);
    return proceed();
  });

export const editFirst = (method: string, member: string, edit: JsonObject) =>
  editResult(method, (result) => {
    const [first, ...rest] = arrayAt(result, member);
    if (isObject(first)) result[member] = [{ ...first, ...edit }, ...rest];
  });

/** Gives a result in place of the clean server's error, for the requests that `when` picks. */
export const replacingErrors = (
  method: string,
  result: JsonObject,
  when: (call: Call) => boolean,
) => onMethod(method, (call, proceed) => (when(call) ? proceed().catch(() => result) : proceed()));

export function authFault(name: string, summary: string, hooks: Partial<Fault>): Fault {
  return {
    name,
    summary,
    trips: [name],
    transports: ["http"],
    revisions: revisionsWith("protectedResourceMetadata"),
    modules: [oauth],
    needs: LOGGED_IN,
    ...hooks,
  };
}
