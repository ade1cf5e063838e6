import { has, LEGACY, type Revision } from "../../../spec/revisions.ts";
import { isObject, type JsonObject } from "../../../wire/json.ts";
import { LOG_LEVELS, type Call } from "../call.ts";
import type { ServerDefinition } from "../definition.ts";
import { newest, newestFirst } from "../modern.ts";
import { invalidParams } from "../rpc.ts";

export function initialize({ params, server, session, context, revision }: Call): JsonObject {
  const { protocolVersion, capabilities, clientInfo } = params;
  if (typeof protocolVersion !== "string" || !isObject(capabilities) || !isObject(clientInfo)) {
    throw invalidParams("initialize needs protocolVersion, capabilities and clientInfo.");
  }
  const { definition } = server;
  const wanted = LEGACY.filter((known) => known === protocolVersion);
  const agreed = newest(definition, wanted) ?? newest(definition, LEGACY) ?? revision;
  context.revision = agreed;
  if (session) {
    session.revision = agreed;
    session.client = { info: clientInfo, capabilities };
  }
  return {
    protocolVersion: agreed,
    capabilities: capabilitiesIn(definition, agreed),
    serverInfo: definition.info,
    instructions: definition.instructions,
  };
}

export function discover({ server: { definition }, revision }: Call): JsonObject {
  return {
    supportedVersions: newestFirst(definition.revisions),
    capabilities: capabilitiesIn(definition, revision),
    instructions: definition.instructions,
  };
}

function capabilitiesIn({ capabilities }: ServerDefinition, revision: Revision): JsonObject {
  if (has(revision, "completionsCapability")) return capabilities;
  return { ...capabilities, completions: undefined };
}

export function setLevel({ params: { level }, session }: Call): JsonObject {
  if (typeof level !== "string" || !LOG_LEVELS.includes(level)) {
    throw invalidParams("Unknown log level.");
  }
  if (session) session.logLevel = level;
  return {};
}
