import { setTimeout as sleep } from "node:timers/promises";
import type { Fault } from "../../server/demo/switches.ts";
import {
  editAnswer,
  editError,
  editResult,
  emptyAnswer,
  errorResponse,
  intercept,
} from "../../server/demo/wrap.ts";
import type { HttpAnswer } from "../../server/kit/layer.ts";
import { ERROR } from "../../spec/names.ts";
import { LEGACY, revisionsWith, span } from "../../spec/revisions.ts";
import { at, parseJson, type Json } from "../../wire/json.ts";
import {
  asks,
  atResult,
  fault,
  hasKey,
  IN_LEGACY,
  IN_MODERN,
  inModern,
  LIST,
  ON_HTTP,
  ON_STDIO,
  refusing,
} from "../common/faults.ts";

const CRASH_PAGE: HttpAnswer = {
  status: 500,
  headers: [["Content-Type", "text/html"]],
  body: "<!doctype html><h1>Internal Server Error</h1>",
};

const ping = (id: string) => ({ jsonrpc: "2.0", id, method: "ping" });

export const faults: Fault[] = [
  fault("jsonrpc/by-hand", "Answers every seventh tools/list with a page and status 500.", {
    ...ON_HTTP,
    needs: { repeat: 20, only: ["jsonrpc/by-hand"] },
    fresh() {
      let count = 0;
      return intercept(
        ({ body }) => body.includes('"tools/list"') && ++count % 7 === 0 && CRASH_PAGE,
      );
    },
  }),
  fault("jsonrpc/overlapping-requests", "Answers with the id of the request that came last.", {
    ...ON_HTTP,
    fresh() {
      let latest: Json | undefined;
      return {
        async message(message, next) {
          if (message.kind !== "request") return next(message);
          latest = message.id;
          await sleep(20);
          const response = await next(message);
          return response && { ...response, id: latest ?? null };
        },
      };
    },
  }),
  fault("jsonrpc/unknown-method", "Answers an unknown method with error -32603.", {
    ...editError(ERROR.methodNotFound, (error, { request }) => {
      if (request?.method.startsWith("mcp-witness/")) error.code = ERROR.internal;
    }),
  }),
  {
    name: "jsonrpc/unknown-method-dropped",
    summary: "Never answers an unknown method.",
    trips: ["jsonrpc/unknown-method"],
    transports: ["stdio"],
    outgoing: (message) => (at(message, "error", "code") === ERROR.methodNotFound ? [] : undefined),
  },
  fault("jsonrpc/malformed-survived", "Crashes on input that is not JSON.", {
    ...intercept(({ method, body }) => method === "POST" && !parseJson(body).ok && CRASH_PAGE),
    line: (text, next, io) => (parseJson(text).ok ? next(text) : io.exit(1)),
  }),
  fault("jsonrpc/malformed-refused", "Drops input that is not JSON without a word.", {
    ...intercept(
      ({ method, body }) => method === "POST" && !parseJson(body).ok && emptyAnswer(202),
    ),
    line: (text, next) => parseJson(text).ok && next(text),
  }),
  fault(
    "jsonrpc/keeps-answering",
    "Reads nothing more after a notification that it does not know.",
    {
      ...ON_STDIO,
      needs: { timeoutMs: 3000 },
      fresh() {
        let deaf = false;
        return {
          line(text, next) {
            deaf ||= text.includes("notifications/mcp-witness/");
            if (!deaf) next(text);
          },
        };
      },
    },
  ),
  fault(
    "jsonrpc/ids-per-client",
    "Keeps the ids of all its clients' running requests in one set.",
    {
      ...ON_HTTP,
      needs: { only: ["jsonrpc/ids-per-client"] },
      fresh() {
        const running = new Set<unknown>();
        return {
          async message(message, next) {
            if (message.kind !== "request" || message.method !== "tools/list") return next(message);
            const { id } = message;
            if (running.has(id))
              return errorResponse(id, ERROR.invalidRequest, "The id is in use.");
            running.add(id);
            await sleep(200);
            running.delete(id);
            return next(message);
          },
        };
      },
    },
  ),
  fault(
    "jsonrpc/id-types",
    "Takes only numbers as ids.",
    refusing(({ id }) => typeof id === "string"),
  ),
  {
    name: "jsonrpc/id-zero",
    summary: "Takes a request with the id 0 for a notification.",
    trips: ["jsonrpc/id-types"],
    message: (message, next) => (at(message.value, "id") === 0 ? undefined : next(message)),
  },
  fault(
    "jsonrpc/unknown-param",
    "Refuses a list request with a member that it does not know.",
    refusing(
      ({ method, params }) => method.endsWith("/list") && hasKey(params, /^(?!cursor$|_meta$)/),
    ),
  ),
  fault("jsonrpc/params-optional", "Insists on params.", {
    revisions: LEGACY,
    ...refusing(({ params }) => params === undefined),
  }),
  fault(
    "jsonrpc/any-spelling",
    "Wants jsonrpc to be the first member.",
    refusing(({ value }) => Object.keys(value)[0] !== "jsonrpc"),
  ),
  fault(
    "jsonrpc/request-answered",
    "Answers prompts/list with 200 and the body null.",
    ON_HTTP,
    editAnswer((answer, request) => {
      if (asks(request, "prompts/list") && answer.status === 200) answer.body = "null";
    }),
  ),
  fault(
    "jsonrpc/envelope",
    `Sends "error": null beside the result of ${LIST}.`,
    atResult(LIST, (response) => [{ error: null, ...response }]),
  ),
  fault(
    "jsonrpc/id-echoed",
    `Answers ${LIST} with its numeric id as a string.`,
    atResult(LIST, ({ id, ...rest }) => [
      { ...rest, id: typeof id === "number" ? String(id) : id },
    ]),
  ),
  fault(
    "jsonrpc/no-stray-response",
    `Answers ${LIST} twice.`,
    atResult(LIST, (response) => [response, response]),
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
    atResult(LIST, (response, context) =>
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
    atResult(LIST, (response, context) =>
      inModern(context) ? [ping("alive"), response] : undefined,
    ),
  ),
  fault("jsonrpc/utf-8", "Writes its name in Latin-1.", ON_STDIO, {
    revisions: span("2025-03-26"),
    setup: ({ info }) => void (info.name = "caf\u00e9"),
    stdout(line, next) {
      const bytes = Buffer.from(line).toString("latin1");
      next(Buffer.from(bytes.replace("caf\u00c3\u00a9", "caf\u00e9"), "latin1"));
    },
  }),
];
