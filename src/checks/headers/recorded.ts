/** Right headers that a server refuses, as a capture shows them. */
import type { Check } from "../../engine/check.ts";
import type { Expectation } from "../../engine/expectations.ts";
import { alsoRecorded, type AnsweredRequest } from "../../engine/obligation.ts";
import { ERROR, HEADER, META } from "../../spec/names.ts";
import { annotationsIn } from "../../wire/annotations.ts";
import { header, headerValues } from "../../wire/headers.ts";
import { at, stringAt } from "../../wire/json.ts";
import { mirrorsOf } from "../../wire/mirrored.ts";
import { codeOf } from "../common/errors.ts";
import { flawsIn } from "./refusals.ts";

export const NO_MISMATCH: Expectation = {
  wants: "an answer that has no quarrel with the headers",
  holds: ({ response }) => response?.kind !== "error" || response.code !== ERROR.headerMismatch,
  jq: `(.response != null and .response.error.code != ${ERROR.headerMismatch})`,
  mark: ({ status }) => status?.toString(),
};

const FORMS = {
  leadingZeros: "A call with leading zeros in an integer's header",
  fraction: "A call with an integer's header in another notation",
  paramBase64: "A call with an Mcp-Param header in Base64",
  nameBase64: `A request with its ${HEADER.name} in Base64`,
  absent: "A call that leaves out a marked argument and its header",
  plain: "A call with the right headers",
};

/** What is least usual about a request's headers, if all of them are right. */
function formOf(asked: AnsweredRequest): keyof typeof FORMS | undefined {
  const { request, headers, session } = asked;
  if (!headers || !at(request.params, "_meta", META.version) || flawsIn(asked).length > 0) return;
  const isCall = request.method === "tools/call";
  const schema = isCall && session.tools.get(stringAt(request.params, "name") ?? "")?.inputSchema;
  if (schema === undefined) return;
  const isParam = (name: string) => name.toLowerCase().startsWith(HEADER.paramPrefix.toLowerCase());
  const mirrors = mirrorsOf(request.value, schema);
  const params = mirrors.filter(({ name }) => isParam(name));
  if (mirrors.some(({ name }) => headerValues(headers, name).length > 1)) return;
  if (headers.filter(([name]) => isParam(name)).length > params.length) return;

  const sent = (name: string) => header(headers, name) ?? "";
  const encoded = (name: string) => sent(name).startsWith("=?base64?");
  if (params.some(({ name }) => encoded(name))) return "paramBase64";
  if (encoded(HEADER.name)) return "nameBase64";
  const respelt = params.find(({ name, value }) => sent(name) !== value);
  if (respelt) return /^-?0\d/.test(sent(respelt.name)) ? "leadingZeros" : "fraction";
  if (annotationsIn(schema).length > params.length) return "absent";
  return params.length > 0 ? "plain" : undefined;
}

export function acceptedIn<One extends Check>(form: keyof typeof FORMS, experiment: One) {
  return alsoRecorded(experiment, {
    arises: (asked) =>
      (asked.reply.response?.kind === "result" || codeOf(asked) === ERROR.headerMismatch) &&
      formOf(asked) === form &&
      FORMS[form],
    // In traffic that is not ours, a proxy may have changed a header after it was recorded.
    expect: () => [{ ...NO_MISMATCH, atMost: "warn" }],
  });
}
