import { eraOf, LEGACY, MODERN, revisionsWith } from "../../../../spec/revisions.ts";
import type { JsonObject } from "../../../../wire/json.ts";
import type { Context, Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";

/** A fault that is named after the one check that it trips. */
export function fault(name: string, summary: string, ...parts: Partial<Fault>[]): Fault {
  return Object.assign({ name, summary, trips: [name] }, ...parts) as Fault;
}

export const ON_STDIO = { transports: ["stdio"] } as const;
export const ON_HTTP = { transports: ["http"] } as const;
export const IN_LEGACY = { revisions: LEGACY };
export const IN_MODERN = { revisions: MODERN };
export const IN_SESSIONS = { ...ON_HTTP, revisions: revisionsWith("sessions") };

export const inModern = ({ revision }: Context) =>
  revision !== undefined && eraOf(revision) === "modern";

/** Every request is answered with a stream. */
export const STREAMING: Pick<Layer, "setup"> = {
  setup: ({ http }) => void (http.answers = "sse"),
};

/** Replaces the response to one method with the messages that `replace` returns. */
export function atResponse(
  method: string,
  replace: (response: JsonObject, context: Context) => JsonObject[] | undefined,
): Pick<Layer, "outgoing"> {
  return {
    outgoing: (message, context) =>
      message.method === undefined && context.request?.method === method
        ? replace(message, context)
        : undefined,
  };
}
