/** Servers that fail in the wrong way. */
import { ERROR, HEADER, META } from "../../../../spec/names.ts";
import { isRevision, LEGACY, MODERN } from "../../../../spec/revisions.ts";
import { at, objectAt, parseJson, stringAt } from "../../../../wire/json.ts";
import type { HttpAnswer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import { editAnswer, editError, editResult, emptyAnswer, intercept } from "../../wrap.ts";
import {
  isModernRequest,
  jsonAnswer,
  messageIn,
  onMethod,
  RpcError,
  setHeader,
} from "../../wrap.ts";
import { OVER_HTTP, tripping } from "./fault.ts";

const CRASH_PAGE: HttpAnswer = {
  status: 500,
  headers: [["Content-Type", "text/html"]],
  body: "<!doctype html><h1>Internal Server Error</h1>",
};

const notFound = (status?: number) => () => {
  throw new RpcError(ERROR.methodNotFound, "Method not found.", { status });
};

const answeringVersion = (pick: (asked: string, offered: string) => string) => ({
  revisions: LEGACY,
  ...editResult("initialize", (result, { request }) => {
    const asked = stringAt(request?.params, "protocolVersion") ?? "";
    result.protocolVersion = pick(asked, stringAt(result, "protocolVersion") ?? "");
  }),
});

export const errorFaults: Fault[] = [
  tripping("lifecycle/handshake", "Answers initialize without saying who it is.", {
    revisions: LEGACY,
    ...editResult("initialize", (result) => delete result.serverInfo),
  }),
  tripping("versioning/discover", "Lacks server/discover.", {
    revisions: MODERN,
    ...onMethod("server/discover", notFound(404)),
  }),
  tripping("jsonrpc/by-hand", "Answers every seventh tools/list with a page and status 500.", {
    ...OVER_HTTP,
    needs: { repeat: 20, only: ["jsonrpc/by-hand"] },
    fresh() {
      let count = 0;
      return intercept(
        ({ body }) => body.includes('"tools/list"') && ++count % 7 === 0 && CRASH_PAGE,
      );
    },
  }),
  tripping("versioning/unknown-version", "Refuses an unknown version without listing its own.", {
    revisions: MODERN,
    ...editError(ERROR.unsupportedVersion, (error) => {
      const data = objectAt(error, "data");
      if (data) data.supported = [];
    }),
  }),
  tripping("jsonrpc/unknown-method", "Answers an unknown method with error -32603.", {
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
  tripping(
    "meta/missing-field",
    "Serves a request that does not state the client's capabilities.",
    {
      revisions: MODERN,
      message(message, next) {
        const meta = objectAt(message.value, "params", "_meta");
        if (meta?.[META.version]) meta[META.clientCapabilities] ??= {};
        return next(message);
      },
    },
  ),
  tripping("lifecycle/ping", "Lacks ping.", { revisions: LEGACY, ...onMethod("ping", notFound()) }),
  tripping(
    "lifecycle/invented-version",
    "Agrees to any version.",
    answeringVersion((asked, offered) => (isRevision(asked) ? offered : asked)),
  ),
  tripping(
    "lifecycle/version-echoed",
    "Answers each version with the one before it.",
    answeringVersion((asked) => (asked === "2025-06-18" ? "2025-03-26" : "2025-06-18")),
  ),
  tripping("http/notification-202", "Answers a notification with 200 and null.", {
    ...OVER_HTTP,
    ...editAnswer(
      (answer) => answer.status === 202 && Object.assign(answer, jsonAnswer(200, "null")),
    ),
  }),
  tripping("http/foreign-origin", "Does not look at Origin.", {
    ...OVER_HTTP,
    http: (request, next) => next(setHeader(request, "Origin", undefined)),
  }),
  {
    name: "http/foreign-origin-400",
    summary: "Refuses a foreign Origin with 400, not 403.",
    trips: ["http/foreign-origin"],
    ...OVER_HTTP,
    ...editAnswer((answer) => answer.status === 403 && (answer.status = 400)),
  },
  tripping("jsonrpc/malformed-survived", "Crashes on input that is not JSON.", {
    ...intercept(({ method, body }) => method === "POST" && !parseJson(body).ok && CRASH_PAGE),
    line: (text, next, io) => (parseJson(text).ok ? next(text) : io.exit(1)),
  }),
  tripping("jsonrpc/malformed-refused", "Drops input that is not JSON without a word.", {
    ...intercept(
      ({ method, body }) => method === "POST" && !parseJson(body).ok && emptyAnswer(202),
    ),
    line: (text, next) => parseJson(text).ok && next(text),
  }),
  tripping("http/version-header-refused", "Does not look at a legacy request's version header.", {
    ...OVER_HTTP,
    revisions: ["2025-06-18", "2025-11-25"],
    http: (request, next) =>
      next(
        isModernRequest(request) || !messageIn(request)
          ? request
          : setHeader(request, HEADER.version, undefined),
      ),
  }),
];
