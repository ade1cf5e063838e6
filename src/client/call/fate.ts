/** What became of one request, as far as sending it again is concerned. */
import { gist } from "../../judge/expectations.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import type { Answer } from "../answer.ts";
import { isBusy } from "../reach.ts";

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

export function fateOf(answer: Answer, inSession: boolean): Fate {
  const { status, response, failure, request } = answer;
  if (response?.kind === "result") return "answered";
  if (status === 429 || (status === 404 && inSession)) return "deferred";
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

/** Why there is no usable answer, as a clause. */
export function troubleOf(answer: Answer): string {
  const { status, failure, response } = answer;
  if (response || (status ?? 0) >= 300) return `the answer was ${gist(answer)}`;
  if (status === undefined && failure) return failure.detail;
  return failure && !failure.unsent
    ? failure.detail
    : "the connection ended before the result came";
}
