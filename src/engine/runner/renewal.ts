/** A server may end a session at any time. We then start another, as a client must, and blame nobody. */
import type { Answer } from "../../client/answer.ts";
import { refusesSession } from "../../client/deployment.ts";
import type { Edit } from "../../client/draft.ts";
import type { Session } from "../../client/session.ts";
import { HEADER } from "../../spec/names.ts";
import { header } from "../../wire/headers.ts";

export interface Renewal {
  /** A session in which nothing has been said, and which has none of a trial's edits. */
  blank(): Promise<Session>;
  /** A greeted session like the one that has ended. */
  reopen(): Promise<Session>;
  onEnded(): void;
  /** A request with our id was refused as if the session were unknown. */
  onRefused(): void;
}

/** Makes `session` carry on under a new id when the server has ended it. */
export function keepRenewed(session: Session, renewal: Renewal): void {
  if (session.transport !== "http" || session.era === "modern") return;
  const ours = new Set<string>();
  let queue = Promise.resolve(false);

  const renew = async (id: string): Promise<boolean> => {
    if (session.id !== id) return session.id !== undefined;
    if (!(await hasEnded(await renewal.blank(), id, session.usual))) return false;
    renewal.onEnded();
    const fresh = await renewal.reopen();
    const works = fresh.ready && fresh.revision === session.revision;
    if (works) session.takeOver(fresh);
    await fresh.close();
    return works;
  };

  session.recover = (answer) => {
    if (session.id !== undefined) ours.add(session.id);
    if (sentWith(answer, ours) && refusesSession(answer.status, answer.body)) renewal.onRefused();
    const id = refusedId(answer);
    if (id === undefined || !ours.has(id)) return false;
    return (queue = queue.then(() => renew(id)));
  };
}

function sentWith({ exchange, request }: Answer, ids: Set<string>): boolean {
  if (exchange.transport !== "http" || request?.method === "initialize") return false;
  const { method, headers } = exchange.request;
  return method === "POST" && ids.has(header(headers, HEADER.session) ?? "");
}

function refusedId({ status, exchange }: Answer): string | undefined {
  // The 404 that follows a pause is what that trial is there to see.
  if (status !== 404 || exchange.transport !== "http" || exchange.pauseMs) return undefined;
  const { method, headers } = exchange.request;
  return method === "DELETE" ? undefined : header(headers, HEADER.session);
}

/** A 404 may be about the trial. It is about the session if the plainest request gets one too. */
async function hasEnded(blank: Session, id: string, usual: string): Promise<boolean> {
  const unusedId: Edit = ({ message }) =>
    message && (message.id = 2e6 + Math.floor(performance.now()));
  blank.id = id;
  const { status } = await blank.request(usual, {}, { edit: unusedId });
  blank.id = undefined;
  await blank.close();
  return status === 404;
}
