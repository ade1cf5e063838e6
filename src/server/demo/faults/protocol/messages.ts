/** Faults in messages, whatever carries them. */
import { ERROR, META } from "../../../../spec/names.ts";
import { revisionsWith, span } from "../../../../spec/revisions.ts";
import { objectAt } from "../../../../wire/json.ts";
import type { Fault } from "../../switches.ts";
import {
  editCapabilities,
  editError,
  editResult,
  errorResponse,
  notification,
  onMethod,
  RpcError,
} from "../../wrap.ts";
import { atResponse, fault, IN_LEGACY, IN_MODERN, inModern, ON_HTTP, ON_STDIO } from "./fault.ts";

const LIST = "prompts/list";
const ping = (id: string) => ({ jsonrpc: "2.0", id, method: "ping" });

const wedged = new WeakSet<object>();

const addMeta = (key: string, value: string) =>
  editResult(LIST, (result) => (result._meta = { ...objectAt(result, "_meta"), [key]: value }));

export const messageFaults: Fault[] = [
  fault(
    "jsonrpc/envelope",
    `Sends "error": null beside the result of ${LIST}.`,
    atResponse(LIST, (response) => [{ error: null, ...response }]),
  ),
  fault(
    "jsonrpc/id-echoed",
    `Answers ${LIST} with its numeric id as a string.`,
    atResponse(LIST, ({ id, ...rest }) => [
      { ...rest, id: typeof id === "number" ? String(id) : id },
    ]),
  ),
  fault(
    "jsonrpc/no-stray-response",
    `Answers ${LIST} twice.`,
    atResponse(LIST, (response) => [response, response]),
  ),
  fault(
    "jsonrpc/notification-answered",
    "Answers notifications/initialized with an error.",
    ON_STDIO,
    IN_LEGACY,
    {
      trips: ["jsonrpc/no-stray-response"],
      async message(message, next) {
        const response = await next(message);
        const unknown = message.value.method === "notifications/initialized";
        return unknown ? errorResponse(null, ERROR.methodNotFound, "Method not found.") : response;
      },
    },
  ),
  fault(
    "jsonrpc/id-not-reused",
    `Pings the client twice under one id during ${LIST}.`,
    IN_LEGACY,
    atResponse(LIST, (response, context) =>
      inModern(context) ? undefined : [ping("same"), ping("same"), response],
    ),
  ),
  fault("jsonrpc/no-batches-sent", `Wraps the response to ${LIST} in an array.`, {
    revisions: span("2025-06-18"),
    text: (text, { request }) => (request?.method === LIST ? `[${text}]` : text),
  }),
  fault("jsonrpc/batch-received", "Refuses batches.", {
    revisions: revisionsWith("batches"),
    needs: { revision: "2025-03-26" },
    line: (text, next) => next(text.startsWith("[") ? "[]" : text),
    http: (request, next) =>
      next(request.body.startsWith("[") ? { ...request, body: "[]" } : request),
  }),
  fault(
    "jsonrpc/result-type",
    `Leaves resultType out of the result of ${LIST}.`,
    IN_MODERN,
    editResult(LIST, (result) => delete result.resultType),
  ),
  fault(
    "jsonrpc/error-codes",
    "Reports a missing capability with -32050, a code that is reserved.",
    IN_MODERN,
    editError(ERROR.missingCapability, (error) => (error.code = -32050)),
  ),
  fault(
    "jsonrpc/no-server-requests",
    `Pings a modern client during ${LIST}.`,
    IN_MODERN,
    atResponse(LIST, (response, context) =>
      inModern(context) ? [ping("alive"), response] : undefined,
    ),
  ),
  fault(
    "lifecycle/server-waits",
    "Sends a request of its own before it answers initialize.",
    IN_LEGACY,
    ON_STDIO,
    atResponse("initialize", (response) =>
      response.result === undefined
        ? undefined
        : [{ jsonrpc: "2.0", id: "early", method: "com.example/hello" }, response],
    ),
  ),
  fault(
    "meta/key-format",
    "Puts the key _internal in a result's _meta.",
    { revisions: span("2025-06-18") },
    addMeta("_internal", "yes"),
  ),
  fault(
    "meta/trace-context",
    "Puts a bare trace id under traceparent.",
    IN_MODERN,
    addMeta("traceparent", "4bf92f35"),
  ),
  fault(
    "meta/server-info",
    `Does not name itself in the result of ${LIST}.`,
    IN_MODERN,
    editResult(LIST, (result) => delete objectAt(result, "_meta")?.[META.serverInfo]),
  ),
  fault(
    "meta/missing-capability-error",
    "Sends error -32021 without its data.",
    IN_MODERN,
    editError(ERROR.missingCapability, (error) => delete error.data),
  ),
  fault(
    "versioning/extension-keys",
    "Declares an extension whose key has no prefix.",
    IN_MODERN,
    editCapabilities(
      (capabilities, context) => inModern(context) && (capabilities.extensions = { search: {} }),
    ),
  ),
  fault(
    "meta/any-request-first",
    "Lists its tools only after server/discover.",
    IN_MODERN,
    ON_STDIO,
    {
      needs: { quick: false },
      fresh() {
        let greeted = false;
        return onMethod(/^(server\/discover|tools\/list)$/, (call, proceed) => {
          greeted ||= call.method === "server/discover" || call.session !== undefined;
          if (greeted) return proceed();
          throw new RpcError(ERROR.invalidRequest, "Call server/discover first.");
        });
      },
    },
  ),
  fault(
    "meta/cursor-portable",
    "Takes a cursor only from the process that handed it out.",
    IN_MODERN,
    ON_STDIO,
    {
      needs: { quick: false },
      fresh() {
        const issued = new Set<unknown>([undefined]);
        return onMethod("tools/list", async ({ params, session }, proceed) => {
          if (!session && !issued.has(params.cursor))
            throw new RpcError(ERROR.invalidParams, "Unknown cursor.");
          const result = await proceed();
          issued.add(result.nextCursor);
          return result;
        });
      },
    },
  ),
  fault(
    "cancellation/own-request",
    `Cancels the client's ${LIST}, and answers it.`,
    IN_LEGACY,
    atResponse(LIST, (response, context) =>
      inModern(context)
        ? undefined
        : [notification("notifications/cancelled", { requestId: response.id }), response],
    ),
  ),
  fault(
    "cancellation/server-only-listen",
    `Cancels a modern client's ${LIST}, and answers it.`,
    IN_MODERN,
    atResponse(LIST, (response, context) =>
      inModern(context)
        ? [notification("notifications/cancelled", { requestId: response.id }), response]
        : undefined,
    ),
  ),
  fault(
    "cancellation/stray-ignored",
    "Fails every request of a session once a finished one has been cancelled.",
    IN_LEGACY,
    ON_HTTP,
    {
      message(message, next, { session }) {
        if (session && message.value.method === "notifications/cancelled") wedged.add(session);
        const isWedged = session && message.kind === "request" && wedged.has(session);
        return isWedged
          ? errorResponse(message.id, ERROR.internal, "No such request.")
          : next(message);
      },
    },
  ),
  fault(
    "icons/usable-scheme",
    "Gives a prompt an icon at a file: URI.",
    { revisions: span("2025-11-25") },
    editResult(LIST, (result) =>
      Object.assign(objectAt(result, "prompts", 0) ?? {}, { icons: [{ src: "file:///icon.png" }] }),
    ),
  ),
];
