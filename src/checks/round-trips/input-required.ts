/** Results that ask the client for input. */
import type { MessageEvent } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { RuleTraffic } from "../../engine/experiment.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule, Tally, RuleHandlers } from "../../engine/rule.ts";
import { META } from "../../spec/names.ts";
import { MODERN } from "../../spec/revisions.ts";
import { at, brief, formatPath, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import type { Request } from "../../wire/jsonrpc.ts";
import { member } from "../common/events.ts";
import { inputCalls } from "../common/samples.ts";
import { metaClauses } from "../meta/clauses.ts";
import { roundTripClauses as clauses } from "./clauses.ts";

export const inputRequestCalls: RuleTraffic = {
  revisions: MODERN,
  run: async (context) => void (await inputCalls(context)),
};

const METHODS = ["tools/call", "prompts/get", "resources/read"];

/** The capability that each kind of input request needs. */
const CAPABILITIES = new Map([
  ["elicitation/create", "elicitation"],
  ["sampling/createMessage", "sampling"],
  ["roots/list", "roots"],
]);

interface Asking {
  event: MessageEvent;
  request: Request;
  result: JsonObject;
  /** The key and the method of each input request. */
  inputs: [key: string, method: string | undefined][];
}

const whenAsking =
  (test: (asking: Asking) => Breach | false | undefined) =>
  (tally: Tally): RuleHandlers => ({
    only: sentFrom("server", "result"),
    message(event) {
      const { from, message, answers: request } = event;
      const result = objectAt(message.value, "result");
      if (from !== "server" || !request || result?.resultType !== "input_required") return;
      const inputs = Object.entries(objectAt(result, "inputRequests") ?? {}).map(
        ([key, input]): Asking["inputs"][number] => [key, stringAt(input, "method")],
      );
      tally.saw(event, test({ event, request, result, inputs }));
    },
  });

/** Past this, a string full of escapes could overflow the pattern's stack. */
const LONGEST_SCANNED = 1_000_000;

/** `JSON.parse` keeps only the last of two members with one name, so this reads the text. */
function repeatedKey(text: string): string | undefined {
  const open: { name?: string; keys: Set<string> }[] = [];
  let name: string | undefined;
  for (const [token, string, colon] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push({ name, keys: new Set() });
    else if (token === "}") open.pop();
    else if (string && colon) {
      name = JSON.parse(string) as string;
      const inner = open.at(-1);
      if (open.length === 3 && inner?.name === "inputRequests" && inner.keys.has(name)) return name;
      inner?.keys.add(name);
    }
  }
  return undefined;
}

function formBreach({ event, request, result, inputs }: Asking): Breach | false {
  if (!METHODS.includes(request.method)) {
    return {
      message: `The server asked for input in answer to ${brief(request.method)}.`,
      marks: member("resultType", result.resultType),
      fix: `Ask for input only in answer to ${METHODS.join(", ")}.`,
      assertion: '.response.result.resultType != "input_required"',
    };
  }
  if (result.inputRequests === undefined && result.requestState === undefined) {
    return {
      message: "A result asks for input, but has neither inputRequests nor requestState.",
      clause: clauses.notEmpty,
      assertion:
        '.response.result | .resultType != "input_required" or has("inputRequests") or has("requestState")',
    };
  }
  const [key, method] = inputs.find(([, each]) => !CAPABILITIES.has(each ?? "")) ?? [];
  if (key !== undefined) {
    return {
      message: `The input request ${brief(key)} has the method ${brief(method)}.`,
      clause: clauses.requestKinds,
      extensible: method !== undefined,
      path: formatPath(["result", "inputRequests", key, "method"]),
      marks: member("method", method),
      assertion: `all(.response.result.inputRequests[]?; .method | IN(${JSON.stringify([...CAPABILITIES.keys()])}[]))`,
    };
  }
  const repeated = event.text.length < LONGEST_SCANNED ? repeatedKey(event.text) : undefined;
  return (
    repeated !== undefined && {
      message: `inputRequests has the key ${brief(repeated)} twice.`,
      clause: clauses.keysUnique,
      marks: [JSON.stringify(repeated)],
    }
  );
}

export const inputRequiredForm: Rule = {
  id: "round-trips/input-required-form",
  title: "A request for input is well-formed, and answers a method that allows one",
  headline: "A request for input is malformed or out of place",
  party: "server",
  clause: clauses.onlySupportedMethods,
  covers: [clauses.notEmpty, clauses.requestKinds, clauses.keysUnique],
  fix: "Give the result a requestState, or inputRequests that map distinct keys to elicitation, sampling or roots requests.",
  explainedBy: ["shape/server-messages"],
  traffic: inputRequestCalls,
  watch: whenAsking(formBreach),
};

export const onlyDeclared: Rule = {
  id: "round-trips/only-declared",
  places: ["tools/call", "after an earlier request"],
  title: "The server asks only for input that the client can give",
  headline: "The server asks for input that the client cannot give",
  party: "server",
  clause: clauses.onlyDeclared,
  covers: [metaClauses.undeclaredNotReliedOn],
  fix: "Read the capabilities in each request's _meta, and answer with error -32021 when one that you need is missing.",
  watch: whenAsking(({ request, inputs }) => {
    const declared = objectAt(request.params, "_meta", META.clientCapabilities);
    for (const [key, method = ""] of inputs) {
      const capability = CAPABILITIES.get(method);
      if (!capability || at(declared, capability) !== undefined) continue;
      return {
        message: `The server asked for ${method}, though the request did not declare ${capability}.`,
        path: formatPath(["result", "inputRequests", key]),
        marks: member("method", method),
        assertion: `all(.response.result.inputRequests[]?; .method != "${method}")`,
      };
    }
    return false;
  }),
};
