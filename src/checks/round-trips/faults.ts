import type { Fault } from "../../server/demo/switches.ts";
import {
  editError,
  editResult,
  onMethod,
  resultResponse,
  RpcError,
} from "../../server/demo/wrap.ts";
import { ERROR, META } from "../../spec/names.ts";
import { isObject, objectAt } from "../../wire/json.ts";
import { atResponse, fault, IN_MODERN } from "../common/faults.ts";

const failsInside = (about: RegExp) =>
  editError(ERROR.invalidParams, (error) => {
    if (typeof error.message !== "string" || !about.test(error.message)) return;
    Object.assign(error, { code: ERROR.internal, message: "Cannot read properties of undefined." });
  });

export const faults: Fault[] = [
  fault(
    "round-trips/input-required-form",
    "Says that it needs input, but not which.",
    IN_MODERN,
    editResult("tools/call", (result) => {
      delete result.inputRequests;
      delete result.requestState;
    }),
  ),
  fault(
    "round-trips/only-declared",
    "Asks for roots where it should report a missing capability.",
    IN_MODERN,
    atResponse("tools/call", ({ id = null, error }, { server }) => {
      if (!isObject(error) || error.code !== ERROR.missingCapability) return undefined;
      const inputRequests = { roots: { method: "roots/list" } };
      const _meta = { [META.serverInfo]: server.definition.info };
      return [resultResponse(id, { resultType: "input_required", inputRequests, _meta })];
    }),
  ),
  fault(
    "round-trips/extra-response-ignored",
    "Refuses an input response that it did not ask for.",
    IN_MODERN,
    onMethod("tools/call", ({ params }, proceed) => {
      if (Object.keys(objectAt(params, "inputResponses") ?? {}).length <= 1) return proceed();
      throw new RpcError(ERROR.invalidParams, "Unexpected input response.");
    }),
  ),
  fault(
    "round-trips/responses-validated",
    "Fails inside on malformed inputResponses.",
    IN_MODERN,
    failsInside(/^inputResponses/),
  ),
  fault(
    "round-trips/state-distrusted",
    "Fails inside on a requestState that is not its own.",
    IN_MODERN,
    failsInside(/^requestState/),
  ),
];
