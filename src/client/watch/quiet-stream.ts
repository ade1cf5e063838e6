/** The stream on which a server speaks unasked, in either era. */
import type { JsonObject } from "../../wire/json.ts";
import type { Answer } from "../answer.ts";
import type { Session, StepOptions } from "../session.ts";

/**
 * Opens it and returns at once: `subscriptions/listen`, or the legacy GET. Undefined where the
 * transport has only the one channel. Nothing of it is kept, unless `forget` is false.
 */
export function openQuietStream(
  session: Session,
  notifications: JsonObject,
  options: StepOptions,
): Answer | undefined {
  const step = { forget: true, resend: true, ...options };
  if (session.era === "modern")
    return session.start("subscriptions/listen", { notifications }, step);
  if (session.transport !== "http") return undefined;
  return session.dispatch(session.draft("GET", undefined, step), step);
}

export const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
