/** Servers that take the by-hand exchange, and refuse one permitted change to it. */
import { ERROR, HEADER, MEDIA, META } from "../../../../spec/names.ts";
import { LEGACY, MODERN } from "../../../../spec/revisions.ts";
import { header, isChunked } from "../../../../wire/headers.ts";
import { at, objectAt } from "../../../../wire/json.ts";
import type { Request } from "../../../../wire/jsonrpc.ts";
import type { HttpRequest, Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import { errorResponse, headerSpelt, intercept, refusal, setHeader } from "../../wrap.ts";
import { IN_SESSIONS, OVER_HTTP, tripping } from "./fault.ts";

const IDLE_LIMIT_MS = 2500;

/** Answers the requests that `dislikes` picks with an error. */
const refusing = (dislikes: (request: Request) => unknown): Layer => ({
  message: (message, next) =>
    message.kind === "request" && dislikes(message)
      ? errorResponse(message.id, ERROR.invalidParams, "Invalid request.")
      : next(message),
});

/** Answers the POSTs that `dislikes` picks with an error status. */
const refusingPost = (status: number, dislikes: (request: HttpRequest) => unknown) => ({
  ...OVER_HTTP,
  ...intercept(
    (request) =>
      request.method === "POST" && Boolean(dislikes(request)) && refusal(request, status, "No."),
  ),
});

const contentType = ({ headers }: HttpRequest) => header(headers, "content-type") ?? "";
const hasKey = (value: unknown, test: RegExp) => Object.keys(value ?? {}).some((k) => test.test(k));

export const variationFaults: Fault[] = [
  tripping(
    "http/header-name-case",
    "Finds the session only when its header is spelt Mcp-Session-Id.",
    {
      ...IN_SESSIONS,
      http(request, next) {
        const missed =
          header(request.headers, HEADER.session) !== headerSpelt(request, HEADER.session);
        return next(missed ? setHeader(request, HEADER.session, "unknown") : request);
      },
    },
  ),
  {
    name: "http/lower-case-only",
    summary: "Sees an MCP header only when its name is in lower case.",
    trips: ["http/header-name-case"],
    ...OVER_HTTP,
    http: (request, next) =>
      next({
        ...request,
        headers: request.headers.filter(
          ([name]) => !/^mcp-/i.test(name) || name === name.toLowerCase(),
        ),
      }),
  },
  tripping(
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
  tripping(
    "meta/vendor-key",
    "Refuses a key in _meta that it does not know.",
    refusing(({ params }) => hasKey(params?._meta, /^(?!io\.modelcontextprotocol\/).*\//)),
  ),
  tripping("meta/client-info-optional", "Insists on clientInfo in _meta.", {
    revisions: MODERN,
    ...refusing(({ params }) => {
      const meta = objectAt(params, "_meta");
      return meta?.[META.version] && !meta[META.clientInfo];
    }),
  }),
  tripping(
    "lifecycle/unknown-capability",
    "Refuses a client that declares a capability which it does not know.",
    refusing(({ params }) =>
      hasKey(
        params?.capabilities ?? at(params, "_meta", META.clientCapabilities),
        /^(?!roots$|sampling$|elicitation$|tasks$|experimental$|extensions$)/,
      ),
    ),
  ),
  tripping(
    "jsonrpc/unknown-param",
    "Refuses a list request with a member that it does not know.",
    refusing(
      ({ method, params }) => method.endsWith("/list") && hasKey(params, /^(?!cursor$|_meta$)/),
    ),
  ),
  tripping("jsonrpc/params-optional", "Insists on params.", {
    revisions: LEGACY,
    ...refusing(({ params }) => params === undefined),
  }),
  tripping(
    "jsonrpc/any-spelling",
    "Wants jsonrpc to be the first member.",
    refusing(({ value }) => Object.keys(value)[0] !== "jsonrpc"),
  ),
  tripping("lifecycle/pause", "Drops a session after 2.5 idle seconds, and then answers 400.", {
    ...IN_SESSIONS,
    fresh() {
      const lastSeen = new Map<string, number>();
      return intercept((request) => {
        const id = header(request.headers, HEADER.session);
        if (id === undefined) return undefined;
        const idle = Date.now() - (lastSeen.get(id) ?? Infinity) > IDLE_LIMIT_MS;
        const busy = lastSeen.has(`${id} busy`);
        if (request.body.includes("/list") && !idle) lastSeen.set(`${id} busy`, 0);
        lastSeen.set(id, Date.now());
        return idle && !busy && refusal(request, 400, "No valid session.");
      });
    },
  }),
  tripping(
    "http/get-stream-first",
    "Refuses a session's first request if its GET stream is open.",
    {
      ...IN_SESSIONS,
      fresh() {
        const stages = new Map<string | undefined, "streaming" | "working">();
        return intercept((request) => {
          const id = header(request.headers, HEADER.session);
          const asks = request.method === "POST" && request.body.includes('"id"');
          if (id === undefined || stages.get(id) === "working") return undefined;
          if (request.method === "GET") {
            stages.set(id, "streaming");
            request.signal.addEventListener("abort", () => stages.set(id, "working"));
          } else if (asks && !stages.has(id)) stages.set(id, "working");
          else if (asks) return refusal(request, 409, "This session is busy.");
          return undefined;
        });
      },
    },
  ),
  tripping(
    "http/accept-list",
    "Compares Accept with one exact string.",
    refusingPost(406, ({ headers }) => header(headers, "accept") !== `${MEDIA.json}, ${MEDIA.sse}`),
  ),
  tripping(
    "http/content-type-charset",
    "Compares Content-Type with one exact string.",
    refusingPost(415, (request) => contentType(request) !== MEDIA.json),
  ),
  tripping(
    "http/content-type-case",
    "Knows the media type only in lower case.",
    refusingPost(415, (request) => !contentType(request).startsWith(MEDIA.json)),
  ),
  tripping(
    "http/chunked-body",
    "Insists on Content-Length.",
    refusingPost(411, ({ headers }) => isChunked(headers)),
  ),
  tripping(
    "http/header-order",
    "Wants Content-Type to come before Accept.",
    refusingPost(400, ({ headers }) =>
      /^accept$/i.test(headers.find(([name]) => /^(accept|content-type)$/i.test(name))?.[0] ?? ""),
    ),
  ),
  tripping(
    "http/unknown-header",
    "Refuses any header that starts with X-.",
    refusingPost(400, ({ headers }) => headers.some(([name]) => /^x-/i.test(name))),
  ),
  tripping("stdio/split-message", "Takes each read for whole lines.", {
    transports: ["stdio"],
    stdin: (bytes, next) => next(Buffer.concat([bytes, Buffer.from("\n")])),
  }),
  tripping("stdio/joined-messages", "Handles only the first request of each read.", {
    transports: ["stdio"],
    stdin(bytes, next) {
      const lines = bytes.toString().split(/(?<=\n)/);
      const second = lines.filter((line) => line.includes('"id"'))[1];
      next(Buffer.from(lines.filter((line) => line !== second).join("")));
    },
  }),
];
