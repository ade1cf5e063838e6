/** Sampling, elicitation and roots: what a server asks of a client, and the client's answers. */
import { meta, plainContent, role, taskRequest, tool, toolOutcome } from "./common.ts";
import { elicitationUrl, rootUri } from "./formats.ts";
import {
  about,
  anyObject,
  array,
  boolean,
  choice,
  fraction,
  integer,
  legacy,
  mapOf,
  number,
  object,
  oneOf,
  revised,
  since,
  string,
  strings,
  tagged,
  value,
  type Members,
  type Shape,
} from "./shape.ts";

const samplingBlock = tagged("type", {
  ...plainContent,
  tool_use: since("2025-11-25", object({ ...meta, id: string, name: string, input: anyObject })),
  tool_result: since("2025-11-25", object({ ...meta, ...toolOutcome, toolUseId: string })),
});
const samplingBlocks = array(samplingBlock);

const samplingMessage: Members = {
  "_meta?": since("2025-11-25", anyObject),
  role,
  content: revised({
    "2024-11-05": samplingBlock,
    "2025-11-25": choice((found) => (Array.isArray(found) ? samplingBlocks : samplingBlock)),
  }),
};

export const samplingParams = object({
  ...taskRequest,
  messages: array(object(samplingMessage)),
  maxTokens: integer,
  "systemPrompt?": string,
  "includeContext?": oneOf("none", "thisServer", "allServers"),
  "temperature?": number,
  "stopSequences?": strings,
  "metadata?": anyObject,
  "modelPreferences?": object({
    "hints?": array(object({ "name?": string })),
    "costPriority?": fraction,
    "speedPriority?": fraction,
    "intelligencePriority?": fraction,
  }),
  "tools?": since("2025-11-25", array(tool)),
  "toolChoice?": since("2025-11-25", object({ "mode?": oneOf("auto", "required", "none") })),
});

export const samplingResult = object({ ...samplingMessage, model: string, "stopReason?": string });

export const rootsResult = object({
  roots: array(object({ ...meta, uri: rootUri, "name?": string })),
});

const field = (members: Members) =>
  object({ "title?": string, "description?": string, ...members });
const defaulting = (shape: Shape): Members => ({ "default?": since("2025-11-25", shape) });
const has = (found: unknown, key: string) => Object.hasOwn(Object(found) as object, key);

const options = array(object({ const: string, title: string }));
const textField = field({
  ...defaulting(string),
  "minLength?": integer,
  "maxLength?": integer,
  "format?": oneOf("email", "uri", "date", "date-time"),
});
const enumField = field({ ...defaulting(string), enum: strings, "enumNames?": strings });
const titledField = field({ ...defaulting(string), oneOf: since("2025-11-25", options) });
const numberField = field({ ...defaulting(number), "minimum?": number, "maximum?": number });
const titledItems = object({ anyOf: options });
const plainItems = object({ type: oneOf("string"), enum: strings });

const formField = tagged("type", {
  string: choice((found) =>
    has(found, "enum") ? enumField : has(found, "oneOf") ? titledField : textField,
  ),
  number: numberField,
  integer: numberField,
  boolean: field({ "default?": boolean }),
  array: since(
    "2025-11-25",
    field({
      "default?": strings,
      "minItems?": integer,
      "maxItems?": integer,
      items: choice((found) => (has(found, "anyOf") ? titledItems : plainItems)),
    }),
  ),
});

const formParams = object({
  ...taskRequest,
  message: string,
  requestedSchema: about(
    "elicitation-form",
    object({
      "$schema?": since("2025-11-25", string),
      type: oneOf("object"),
      properties: mapOf(formField),
      "required?": strings,
    }),
  ),
});

export const urlParams = object({
  ...taskRequest,
  mode: oneOf("url"),
  message: string,
  elicitationId: legacy(string),
  url: elicitationUrl,
});

export const elicitationParams = revised({
  "2025-06-18": formParams,
  "2025-11-25": tagged("mode", { form: formParams, url: urlParams }, formParams),
});

/** The published definition says "integer", but a form may ask for any number. */
const primitive = value("a string, a number, true or false", (found) =>
  ["string", "number", "boolean"].includes(typeof found),
);

export const elicitationResult = object({
  action: oneOf("accept", "decline", "cancel"),
  "content?": mapOf(
    revised({
      "2025-06-18": primitive,
      "2025-11-25": choice((found) => (Array.isArray(found) ? strings : primitive)),
    }),
  ),
});

export const inputRequests = mapOf(
  tagged("method", {
    "sampling/createMessage": object({ params: samplingParams }),
    "elicitation/create": object({ params: elicitationParams }),
    "roots/list": object({ "params?": object(meta) }),
  }),
);

/** An answer does not name the request that it answers, so its members must tell. */
export const inputResponses = mapOf(
  choice((found) =>
    has(found, "roots") ? rootsResult : has(found, "action") ? elicitationResult : samplingResult,
  ),
);
