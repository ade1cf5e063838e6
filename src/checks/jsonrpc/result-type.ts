import type { MessageEvent } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { resultTypesAddedFor } from "../../spec/extensions.ts";
import { META } from "../../spec/names.ts";
import { at, brief, isObject, objectAt, type Json } from "../../wire/json.ts";
import { member } from "../common/events.ts";
import { jsonrpcClauses as clauses } from "./clauses.ts";

const CORE_TYPES: Json[] = ["complete", "input_required"];

const capabilitiesOf = ({ answers }: MessageEvent) =>
  objectAt(answers?.params, "_meta", META.clientCapabilities);

function typeBreach(event: MessageEvent, type: Json | undefined): Breach | false {
  const about = { path: ".result.resultType", marks: member("resultType", type) };
  const subject = `The result of ${brief(event.answers?.method)}`;
  if (type === undefined) {
    const assertion = '.response.result | has("resultType")';
    return { ...about, message: `${subject} has no resultType.`, assertion };
  }
  if (CORE_TYPES.includes(type) || resultTypesAddedFor(capabilitiesOf(event)).includes(type))
    return false;
  return {
    ...about,
    extensible: typeof type === "string",
    message: `${subject} has the resultType ${brief(type)}, though the request named no extension that could add it.`,
    clause: clauses.resultTypeKnown,
    assertion: '.response.result.resultType | . == "complete" or . == "input_required"',
  };
}

export const resultType: Rule = {
  id: "jsonrpc/result-type",
  title: "Each result has a known resultType",
  headline: "A result has no known resultType",
  party: "server",
  clause: clauses.resultType,
  covers: [clauses.resultTypeKnown],
  explainedBy: ["tasks/only-if-declared"],
  fix: 'Put "resultType": "complete" in every finished result, empty ones too.',
  watch: (tally) => ({
    only: sentFrom("server", "result"),
    message(event) {
      const { from, message, answers } = event;
      if (from !== "server" || message.kind !== "result" || !isObject(message.result)) return;
      // Without its version, a request may rightly have been taken for a legacy one.
      if (at(answers?.params, "_meta", META.version) === undefined) return;
      tally.saw(event, typeBreach(event, message.result.resultType));
    },
  }),
};
