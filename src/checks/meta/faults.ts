import type { Fault } from "../../server/demo/switches.ts";
import { editError, editResult, onMethod, RpcError } from "../../server/demo/wrap.ts";
import { ERROR, META } from "../../spec/names.ts";
import { MODERN, span } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { fault, hasKey, IN_MODERN, LIST, ON_STDIO, refusing } from "../common/faults.ts";

const addMeta = (key: string, value: string) =>
  editResult(LIST, (result) => (result._meta = { ...objectAt(result, "_meta"), [key]: value }));

export const faults: Fault[] = [
  fault("meta/missing-field", "Serves a request that does not state the client's capabilities.", {
    revisions: MODERN,
    message(message, next) {
      const meta = objectAt(message.value, "params", "_meta");
      if (meta?.[META.version]) meta[META.clientCapabilities] ??= {};
      return next(message);
    },
  }),
  fault(
    "meta/vendor-key",
    "Refuses a key in _meta that it does not know.",
    refusing(({ params }) => hasKey(params?._meta, /^(?!io\.modelcontextprotocol\/).*\//)),
  ),
  fault("meta/client-info-optional", "Insists on clientInfo in _meta.", {
    revisions: MODERN,
    ...refusing(({ params }) => {
      const meta = objectAt(params, "_meta");
      return meta?.[META.version] && !meta[META.clientInfo];
    }),
  }),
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
];
