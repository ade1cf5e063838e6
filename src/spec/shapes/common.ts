/** Shapes that both sides send: content, tools, and what a program says about itself. */
import { base64, mediaType, resourceUri, timestamp } from "./formats.ts";
import {
  about,
  all,
  anyObject,
  array,
  boolean,
  choice,
  fraction,
  integer,
  legacy,
  mapOf,
  modern,
  object,
  oneOf,
  revised,
  since,
  string,
  strings,
  tagged,
  value,
  anything,
  type Members,
} from "./shape.ts";

export const LOG_LEVELS = [
  "debug",
  "info",
  "notice",
  "warning",
  "error",
  "critical",
  "alert",
  "emergency",
];

export const logLevel = oneOf(...LOG_LEVELS);
export const role = oneOf("user", "assistant");
export const meta: Members = { "_meta?": since("2025-06-18", anyObject) };
export const named: Members = { name: string, "title?": since("2025-06-18", string) };

const icon = object({
  src: string,
  "mimeType?": string,
  "sizes?": strings,
  "theme?": oneOf("light", "dark"),
});

/** What a tool, prompt, resource or template carries to be shown to people. */
export const listed: Members = {
  ...meta,
  ...named,
  "description?": string,
  "icons?": since("2025-11-25", array(icon)),
};

export const implementation = object({
  ...named,
  version: string,
  "description?": since("2025-11-25", string),
  "icons?": since("2025-11-25", array(icon)),
  "websiteUrl?": since("2025-11-25", string),
});

export const annotated: Members = {
  "annotations?": object({
    "audience?": array(role),
    "priority?": fraction,
    "lastModified?": since("2025-06-18", timestamp),
  }),
};

export const resource = object({
  ...listed,
  ...annotated,
  uri: resourceUri,
  "mimeType?": mediaType,
  "size?": integer,
});

const contents: Members = { ...meta, uri: resourceUri, "mimeType?": mediaType };
const textContents = object({ ...contents, text: string });
const blobContents = object({ ...contents, blob: base64 });

export const resourceContents = choice((found) => {
  const { text, blob } = (found ?? {}) as { text?: unknown; blob?: unknown };
  return blob === undefined || typeof text === "string" ? textContents : blobContents;
});

const media = object({ ...meta, ...annotated, data: base64, mimeType: mediaType });

export const plainContent = {
  text: object({ ...meta, ...annotated, text: string }),
  image: media,
  audio: since("2025-03-26", media),
};

export const contentBlock = tagged("type", {
  ...plainContent,
  resource_link: since("2025-06-18", resource),
  resource: object({ ...meta, ...annotated, resource: resourceContents }),
});

const typeNamed = object({
  resource: object({
    mimeType: about(
      "media-type",
      value("a media type", () => true),
    ),
  }),
});

/** The page on prompts asks a media type of an embedded resource, which the schema leaves optional. */
export const promptBlock = all(
  contentBlock,
  choice((found) => {
    const { type, resource } = (found ?? {}) as { type?: unknown; resource?: unknown };
    return type === "resource" && resource ? typeNamed : anything;
  }),
);

export const toolOutcome: Members = {
  content: array(contentBlock),
  "structuredContent?": revised({ "2025-06-18": anyObject, "2026-07-28": anything }),
  "isError?": boolean,
};

/** `true` and `false` are schemas too, though the published definition has only objects here. */
const subschema = value(
  "a schema",
  (found) =>
    typeof found === "boolean" ||
    (typeof found === "object" && found !== null && !Array.isArray(found)),
);

const dialect: Members = { "$schema?": since("2025-11-25", string) };

const objectSchema = object({
  ...dialect,
  type: oneOf("object"),
  "properties?": legacy(mapOf(subschema)),
  "required?": legacy(strings),
});

export const tool = object({
  ...listed,
  inputSchema: about("tool-schema", objectSchema),
  "outputSchema?": about(
    "tool-schema",
    revised({ "2025-06-18": objectSchema, "2026-07-28": object(dialect) }),
  ),
  "annotations?": since(
    "2025-03-26",
    object({
      "title?": string,
      "readOnlyHint?": boolean,
      "destructiveHint?": boolean,
      "idempotentHint?": boolean,
      "openWorldHint?": boolean,
    }),
  ),
  "execution?": legacy(
    object({ "taskSupport?": oneOf("forbidden", "optional", "required") }),
    "2025-11-25",
  ),
});

const open: Members = {
  "experimental?": mapOf(anyObject),
  "extensions?": modern(mapOf(anyObject)),
};

function taskSupport(requests: Members) {
  const support = { "list?": anyObject, "cancel?": anyObject, "requests?": object(requests) };
  return legacy(object(support), "2025-11-25");
}

export const serverCapabilities = object({
  ...open,
  "logging?": anyObject,
  "completions?": since("2025-03-26", anyObject),
  "prompts?": object({ "listChanged?": boolean }),
  "resources?": object({ "listChanged?": boolean, "subscribe?": boolean }),
  "tools?": object({ "listChanged?": boolean }),
  "tasks?": taskSupport({ "tools?": object({ "call?": anyObject }) }),
});

const newFeature = since("2025-11-25", anyObject);

export const clientCapabilities = object({
  ...open,
  "roots?": object({ "listChanged?": legacy(boolean) }),
  "sampling?": object({ "context?": newFeature, "tools?": newFeature }),
  "elicitation?": since("2025-06-18", object({ "form?": newFeature, "url?": newFeature })),
  "tasks?": taskSupport({
    "sampling?": object({ "createMessage?": anyObject }),
    "elicitation?": object({ "create?": anyObject }),
  }),
});

const unlimited = value("an integer or null", (found) => found === null);

const anyTask: Members = {
  taskId: string,
  status: oneOf("working", "input_required", "completed", "failed", "cancelled"),
  "statusMessage?": string,
  createdAt: string,
  lastUpdatedAt: string,
};
const ttl = choice((found) => (typeof found === "number" ? integer : unlimited));

export const task: Members = { ...anyTask, ttl, "pollInterval?": integer };
export const extensionTask: Members = { ...anyTask, ttlMs: ttl, "pollIntervalMs?": integer };

/** On a request that may be run as a task. */
export const taskRequest: Members = { "task?": legacy(object({ "ttl?": integer }), "2025-11-25") };
