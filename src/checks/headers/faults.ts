import type { Fault } from "../../server/demo/switches.ts";
import { intercept, updateMirroredHeaders, messageIn, refusal } from "../../server/demo/wrap.ts";
import type { IncomingRequest } from "../../server/kit/layer.ts";
import { ERROR, HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";
import { stringAt } from "../../wire/json.ts";
import { fault, MODERN_HTTP } from "../common/faults.ts";

const isParam = (name: string) => name.toLowerCase().startsWith(HEADER.paramPrefix.toLowerCase());

/** Overlooks the flaws of the headers that `chosen` picks. */
const lax = (chosen: (name: string, value: string | undefined) => boolean): Partial<Fault> => ({
  ...MODERN_HTTP,
  http: (request, next) =>
    next(updateMirroredHeaders(request, (name) => chosen(name, header(request.headers, name)))),
});

/** Finds a mismatch where there is none. */
const strict = (objects: (request: IncomingRequest) => unknown): Partial<Fault> => ({
  ...MODERN_HTTP,
  ...intercept(
    (request) =>
      Boolean(objects(request)) && refusal(request, 400, "Header mismatch.", ERROR.headerMismatch),
  ),
});

const aParamLike = (form: RegExp) => (request: IncomingRequest) =>
  request.headers.some(([name, value]) => isParam(name) && form.test(value));

export const faults: Fault[] = [
  fault(
    "headers/mismatch-refused",
    "Does not look at the mirrored headers.",
    lax(() => true),
  ),
  fault(
    "headers/missing-refused",
    "Checks Mcp-Name only when it is there.",
    lax((name, value) => name === HEADER.name && value === undefined),
  ),
  fault(
    "headers/name-base64",
    "Compares Mcp-Name without decoding it.",
    strict(({ headers }) => header(headers, HEADER.name)?.startsWith("=?base64?")),
  ),
  fault(
    "headers/param-accepted",
    "Wants a boolean header to read True or False.",
    strict(aParamLike(/^(true|false)$/)),
  ),
  fault(
    "headers/param-absent",
    "Wants a header for an argument that was left out.",
    strict(
      (request) =>
        stringAt(messageIn(request)?.value, "params", "name") === "search_orders" &&
        header(request.headers, HEADER.method) &&
        header(request.headers, `${HEADER.paramPrefix}Limit`) === undefined,
    ),
  ),
  fault("headers/param-mismatch-refused", "Does not look at Mcp-Param headers.", lax(isParam)),
  fault(
    "headers/param-missing-refused",
    "Checks an Mcp-Param header only when it is there.",
    lax((name, value) => isParam(name) && value === undefined),
  ),
  fault(
    "headers/param-base64",
    "Compares Mcp-Param headers without decoding them.",
    strict(aParamLike(/^=\?base64\?/)),
  ),
  fault(
    "headers/param-characters",
    "Takes Mcp-Param headers that hold raw bytes outside ASCII.",
    lax((name, value = "") => isParam(name) && /[\x80-\xff]/.test(value)),
  ),
  fault(
    "headers/param-as-number",
    "Compares an integer's header as text.",
    strict(aParamLike(/^\d+\.0$|^0\d+$/)),
  ),
  fault(
    "headers/param-leading-zeros",
    "Refuses an integer with leading zeros.",
    strict(aParamLike(/^0\d+$/)),
  ),
];
