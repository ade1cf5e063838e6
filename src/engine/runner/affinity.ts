/** Behind a balancer without affinity any request may be refused, which is no fault of that request. */
import type { Answer } from "../../client/answer.ts";
import {
  AFFINITY_PROBES,
  comesBack,
  proxyIn,
  refusesSession,
  settingFor,
} from "../../client/deployment.ts";
import type { Dialer } from "../../client/dialer.ts";
import { setHeader } from "../../client/draft.ts";
import type { Contact } from "../../client/greeting.ts";
import type { Result } from "../../results/result.ts";
import type { Problem } from "../../results/run.ts";

/** What refused sessions mean where there is one instance. */
export const SESSION_NOTES = {
  single: "The server holds one session at a time, so it serves only one client.",
  ended: "The server ended sessions that were in use, as it may, and we started others.",
};

/** Some balancers choose an instance for each connection. */
const ownConnection = setHeader("Connection", "close");

const refused = ({ status, body }: Answer) => refusesSession(status, body);

/** Sends one plain request many times in a new session. A problem if only some of them find it. */
export async function lackOfAffinity(
  dialer: Dialer,
  { session: first, options }: Contact,
): Promise<Problem | undefined> {
  const session = await dialer.open(first.revision, options);
  const answers: Answer[] = [];
  while (session.id !== undefined && answers.length < AFFINITY_PROBES) {
    const answer = await session.request(first.usual, {}, { edit: ownConnection });
    if (!answer.ok && !refused(answer)) break;
    answers.push(answer);
  }
  await session.close();
  if (!comesBack(answers, refused, ({ ok }) => ok)) return undefined;
  const count = answers.filter(refused).length;
  return {
    cause: `The deployment spreads one session over several instances, with no affinity. It refused ${count} of ${answers.length} equal requests in one session as if that were unknown, with accepted ones in between.`,
    next: settingFor("affinity", proxyIn(session.greeting?.headers ?? [])),
  };
}

/** A complaint counts for nothing if a step of its trial may have reached the wrong instance. */
export function allowingForInstances(result: Result): Result {
  const strayed = result.evidence.trial?.some(
    (step) =>
      step.transport === "http" && refusesSession(step.response?.status, step.response?.body ?? ""),
  );
  if (!strayed || !["fail", "warn", "advisory"].includes(result.verdict)) return result;
  const message = `${result.message} A request may have reached an instance that does not hold the session.`;
  return { ...result, verdict: "inconclusive", message, headline: undefined, fix: undefined };
}
