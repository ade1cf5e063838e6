/** Names and numbers that the protocol fixes. */

export const HEADER = {
  session: "Mcp-Session-Id",
  version: "MCP-Protocol-Version",
  method: "Mcp-Method",
  name: "Mcp-Name",
  paramPrefix: "Mcp-Param-",
  lastEventId: "Last-Event-ID",
} as const;

export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  clientCapabilities: "io.modelcontextprotocol/clientCapabilities",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
  relatedTask: "io.modelcontextprotocol/related-task",
} as const;

export const ERROR = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  urlElicitationRequired: -32042,
} as const;

/** The errors by which a client knows a modern server. */
export const MODERN_ERRORS: readonly number[] = [
  ERROR.headerMismatch,
  ERROR.missingCapability,
  ERROR.unsupportedVersion,
];

export const MEDIA = { json: "application/json", sse: "text/event-stream" } as const;

/** The log level that servers commonly start at, so setting it changes little even if it is global. */
export const USUAL_LEVEL = "info";
