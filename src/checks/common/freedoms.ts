import type { ServerDefinition } from "../../server/kit/definition.ts";
import { revisionsWith } from "../../spec/revisions.ts";

export const inSessions = { transports: ["http"], revisions: revisionsWith("sessions") } as const;

/** Without a GET stream, a legacy client could not be told of any change. */
export function promiseNoChanges({ capabilities }: ServerDefinition): void {
  Object.assign(capabilities, { tools: {}, resources: {}, prompts: {} });
}
