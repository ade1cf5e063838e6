/** Every method, with the shape of its `params` and of its result. */
import {
  elicitationParams,
  elicitationResult,
  inputResponses,
  rootsResult,
  samplingParams,
  samplingResult,
} from "./client-features.ts";
import {
  annotated,
  clientCapabilities,
  implementation,
  listed,
  logLevel,
  named,
  promptBlock,
  resource,
  resourceContents,
  role,
  serverCapabilities,
  task,
  taskRequest,
  tool,
  toolOutcome,
} from "./common.ts";
import { mediaType, uriTemplate } from "./formats.ts";
import {
  about,
  all,
  anyObject,
  anything,
  array,
  boolean,
  identifier,
  integer,
  legacy,
  mapOf,
  modern,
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

export interface Method {
  /** Absent from the revisions that lack the method. */
  params: Shape;
  /** A notification has none. */
  result?: Shape;
}

const duration = value("an integer, 0 or more", (ms) => Number.isInteger(ms) && Number(ms) >= 0);
const cacheHints: Members = {
  ttlMs: modern(about("cache-hints", duration)),
  cacheScope: modern(about("cache-hints", oneOf("public", "private"))),
};
const retry: Members = {
  "inputResponses?": modern(inputResponses),
  "requestState?": modern(string),
};
const cursor = object({ "cursor?": string });
const uri = object({ uri: string });

const list = (member: string, item: Shape): Method => ({
  params: cursor,
  result: object({ [member]: array(item), "nextCursor?": string, ...cacheHints }),
});

const prompt = object({
  ...listed,
  "arguments?": array(object({ ...named, "description?": string, "required?": boolean })),
});
const template = object({ ...listed, ...annotated, uriTemplate, "mimeType?": mediaType });

const atMost100 = value(
  "at most 100 values",
  (values) => !Array.isArray(values) || values.length <= 100,
);

const subscriptionFilter = object({
  "toolsListChanged?": boolean,
  "promptsListChanged?": boolean,
  "resourcesListChanged?": boolean,
  "resourceSubscriptions?": strings,
});

const withTasks = (shape: Shape) => legacy(shape, "2025-11-25");
const taskId = withTasks(object({ taskId: string }));
const cancellation = object({ requestId: identifier, "reason?": string });

const FROM_EITHER: Record<string, Method> = {
  ping: { params: legacy(anyObject), result: anyObject },
  "tasks/get": { params: taskId, result: object(task) },
  "tasks/cancel": { params: taskId, result: object(task) },
  "tasks/result": { params: taskId, result: anyObject },
  "tasks/list": { ...list("tasks", object(task)), params: withTasks(cursor) },
  "notifications/tasks/status": { params: withTasks(object(task)) },
  "notifications/cancelled": {
    params: revised({
      "2024-11-05": cancellation,
      "2025-11-25": object({ "requestId?": identifier, "reason?": string }),
      "2026-07-28": cancellation,
    }),
  },
};

const progress = object({
  progressToken: identifier,
  progress: number,
  "total?": number,
  "message?": since("2025-03-26", string),
});

const FROM_CLIENT: Record<string, Method> = {
  ...FROM_EITHER,
  initialize: {
    params: legacy(
      object({
        protocolVersion: string,
        capabilities: clientCapabilities,
        clientInfo: implementation,
      }),
    ),
    result: object({
      protocolVersion: string,
      capabilities: serverCapabilities,
      serverInfo: implementation,
      "instructions?": string,
    }),
  },
  "server/discover": {
    params: modern(anyObject),
    result: object({
      supportedVersions: strings,
      capabilities: serverCapabilities,
      "instructions?": string,
      ...cacheHints,
    }),
  },
  "tools/list": list("tools", tool),
  "tools/call": {
    params: object({ name: string, "arguments?": anyObject, ...taskRequest, ...retry }),
    result: object(toolOutcome),
  },
  "prompts/list": list("prompts", prompt),
  "prompts/get": {
    params: object({ name: string, "arguments?": mapOf(string), ...retry }),
    result: object({
      "description?": string,
      messages: array(object({ role, content: promptBlock })),
    }),
  },
  "resources/list": list("resources", resource),
  "resources/templates/list": list("resourceTemplates", template),
  "resources/read": {
    params: object({ uri: string, ...retry }),
    result: object({ contents: array(resourceContents), ...cacheHints }),
  },
  "resources/subscribe": { params: legacy(uri), result: anyObject },
  "resources/unsubscribe": { params: legacy(uri), result: anyObject },
  "subscriptions/listen": {
    params: modern(object({ notifications: subscriptionFilter })),
    result: anyObject,
  },
  "logging/setLevel": { params: legacy(object({ level: logLevel })), result: anyObject },
  "completion/complete": {
    params: object({
      ref: tagged("type", { "ref/prompt": object(named), "ref/resource": uri }),
      argument: object({ name: string, value: string }),
      "context?": since("2025-06-18", object({ "arguments?": mapOf(string) })),
    }),
    result: object({
      completion: object({
        values: all(strings, about("completion-limit", atMost100)),
        "total?": integer,
        "hasMore?": boolean,
      }),
    }),
  },
  "notifications/initialized": { params: legacy(anyObject) },
  "notifications/progress": { params: legacy(progress) },
  "notifications/roots/list_changed": { params: legacy(anyObject) },
};

const FROM_SERVER: Record<string, Method> = {
  ...FROM_EITHER,
  "sampling/createMessage": { params: legacy(samplingParams), result: samplingResult },
  "elicitation/create": { params: legacy(elicitationParams), result: elicitationResult },
  "roots/list": { params: legacy(anyObject), result: rootsResult },
  "notifications/progress": { params: progress },
  "notifications/message": {
    params: object({ level: logLevel, "logger?": string, data: anything }),
  },
  "notifications/tools/list_changed": { params: anyObject },
  "notifications/prompts/list_changed": { params: anyObject },
  "notifications/resources/list_changed": { params: anyObject },
  "notifications/resources/updated": { params: uri },
  "notifications/elicitation/complete": {
    params: legacy(object({ elicitationId: string }), "2025-11-25"),
  },
  "notifications/subscriptions/acknowledged": {
    params: modern(object({ notifications: subscriptionFilter })),
  },
};

/** By the side that sends the request or the notification. */
export const METHODS = {
  client: new Map(Object.entries(FROM_CLIENT)),
  server: new Map(Object.entries(FROM_SERVER)),
};
