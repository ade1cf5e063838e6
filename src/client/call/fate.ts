/** What became of one request, as far as sending it again is concerned. */
import { gist } from "../gist.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import type { Answer } from "../answer.ts";
import { isBusy, type Unreached } from "../reach.ts";
import type { Session } from "../session.ts";

export type Fate =
  /** The server gave its result or its error. */
  | "answered"
  /** It never left. */
  | "unsent"
  /** It was turned away unread, for now: a 429, or a session that is gone. */
  | "deferred"
  /** It was turned away unread, and would be again. */
  | "refused"
  /** It left, and may or may not have been carried out. */
  | "broken";

/** Whether the server keeps a session for us, which it may have forgotten. */
function isStateful({ id, transport }: Session): boolean {
  return id !== undefined || transport === "sse";
}

/** Many servers give 400, not 404, for a session that they have forgotten. */
export function showsSessionGone({ status }: Answer, session: Session): boolean {
  return isStateful(session) && (status === 404 || status === 400);
}

export function fateOf(answer: Answer, session: Session): Fate {
  const { status, response, failure, request } = answer;
  if (response?.kind === "result") return "answered";
  if (status === 429 || (status === 404 && isStateful(session))) return "deferred";
  // A gateway also gives these when the server behind it died half way.
  if (isBusy(status)) return "broken";
  if (status === 401 || status === 403) return "refused";
  if (response && idKey(response.id) === idKey(request?.id)) return "answered";
  // Once there is a status, what "never left" is at most an attempt to resume the stream.
  if (status === undefined) return response ? "answered" : failure?.unsent ? "unsent" : "broken";
  // After a 302 or a 303 the work may well be done.
  const turnedAway = status === 307 || status === 308 || (status >= 400 && status < 500);
  return turnedAway ? "refused" : "broken";
}

/** Why there is no session, as a clause. */
export function troubleReaching({ error }: Unreached): string {
  return error.message.replace(/\.$/, "").replace(/^[A-Z](?=[a-z])/, (c) => c.toLowerCase());
}

/** Why there is no usable answer, as a clause. */
export function troubleOf(answer: Answer): string {
  const { status, failure, response } = answer;
  if (response || (status ?? 0) >= 300) return `the answer was ${gist(answer)}`;
  if (status === undefined && failure) return failure.detail;
  return failure && !failure.unsent
    ? failure.detail
    : "the connection ended before the result came";
}
