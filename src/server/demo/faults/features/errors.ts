/** Faults in how a request for what does not exist is answered. */
import { ERROR, META } from "../../../../spec/names.ts";
import { LOG_LEVELS } from "../../../../spec/shapes/common.ts";
import { objectAt, stringAt, type JsonObject } from "../../../../wire/json.ts";
import type { Call } from "../../../kit/call.ts";
import { editError, onMethod } from "../../wrap.ts";
import { from, tripping } from "./fault.ts";

/** Gives a result in place of the clean server's error, for the requests that `when` picks. */
const glossing = (method: string, result: JsonObject, when: (call: Call) => boolean) =>
  onMethod(method, (call, proceed) => (when(call) ? proceed().catch(() => result) : proceed()));

const isUri = ({ params }: Call) =>
  URL.canParse(stringAt(params, "uri") ?? "") && !stringAt(params, "uri")?.includes(" ");
const isListed = ({ params, server }: Call) =>
  server.definition.prompts.some(({ listing }) => listing.name === params.name);
const NO_VALUES = { completion: { values: [] } };
const COMPLETING = from("2025-03-26");

export const errorFaults = [
  tripping(
    "resources/not-found",
    "Returns empty contents for a resource that does not exist.",
    glossing("resources/read", { contents: [] }, isUri),
  ),
  tripping(
    "resources/invalid-uri",
    "Returns empty contents for what is no URI.",
    glossing("resources/read", { contents: [] }, (call) => !isUri(call)),
  ),
  tripping(
    "prompts/unknown-name",
    "Returns no messages for a prompt that does not exist.",
    glossing("prompts/get", { messages: [] }, (call) => !isListed(call)),
  ),
  tripping(
    "prompts/missing-argument",
    "Returns no messages when a prompt's required argument is missing.",
    glossing("prompts/get", { messages: [] }, isListed),
  ),
  tripping("completion/unknown-prompt", "Suggests nothing for a prompt that does not exist.", {
    ...COMPLETING,
    ...glossing("completion/complete", NO_VALUES, ({ params }) => params.argument !== undefined),
  }),
  tripping("completion/missing-argument", "Suggests nothing when params.argument is missing.", {
    ...COMPLETING,
    ...glossing("completion/complete", NO_VALUES, ({ params }) => params.argument === undefined),
  }),
  tripping("completion/unsupported", "Has no completions, and says so with -32603.", {
    ...COMPLETING,
    setup: ({ capabilities }) => void delete capabilities.completions,
    ...editError(ERROR.methodNotFound, (error, { request }) => {
      if (request?.method === "completion/complete") error.code = ERROR.internal;
    }),
  }),
  tripping("logging/invalid-level", "Takes an unknown log level for info.", {
    message(message, next) {
      const params = objectAt(message.value, "params");
      const isSetting = message.value.method === "logging/setLevel";
      const [holder, key] = isSetting
        ? [params, "level"]
        : [objectAt(params, "_meta"), META.logLevel];
      const level = stringAt(holder, key);
      if (holder && level !== undefined && !LOG_LEVELS.includes(level)) holder[key] = "info";
      return next(message);
    },
  }),
];
