/** Requests that each work alone, sent at once. */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, inconclusive, working, type Outcome } from "../../engine/outcome.ts";
import { sendDetectingDrops } from "../../engine/trial.ts";
import { assertionFor, worked } from "../../engine/try-variation.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { member } from "../common/events.ts";
import { jsonrpcClauses } from "./clauses.ts";

const AT_ONCE = 4;

const methodOf = ({ request }: Answer) => stringAt(request, "method") ?? "";
const membersOf = ({ result }: Answer) =>
  Object.keys(result ?? {})
    .sort()
    .join();

export const overlappingRequests: Experiment = {
  id: "jsonrpc/overlapping-requests",
  title: "Requests that overlap each get their own answer",
  headline: "Requests that overlap do not each get their own answer",
  party: "server",
  clause: jsonrpcClauses.idEchoed,
  transports: ["http"],
  fix: "Keep the id and the response stream with each request, and not in a variable or a transport that requests share.",
  measures: "overlap",
  last: true,
  async run({ session }) {
    const plain = session.era === "legacy" ? "ping" : "server/discover";
    const usual = await working(session.request(session.usual));
    if (!worked(usual)) return inconclusive("Even a request on its own gets the wrong id.");
    const other = plain === session.usual ? usual : await session.request(plain);
    const controls = [usual, worked(other) ? other : usual];
    const pairs = await Promise.all(
      Array.from({ length: AT_ONCE }, async (_, at) => {
        const control = controls[at % 2] ?? usual;
        const answer = await sendDetectingDrops(session, control, (step) =>
          session.request(methodOf(control), {}, step),
        );
        return { answer, control };
      }),
    );
    const answers = pairs.map(({ answer }) => answer);
    const breaches = pairs.flatMap((pair) => breachIn(pair, answers, controls) ?? []);
    return (
      breaches.find((breach) => breach.kind === "broken" && !breach.atMost) ??
      breaches[0] ??
      held(`${AT_ONCE} requests that were sent at once each got their own answer.`)
    );
  },
};

function breachIn(
  { answer, control }: Record<"answer" | "control", Answer>,
  all: Answer[],
  controls: Answer[],
): Outcome | undefined {
  const { request, response } = answer;
  const others = all.filter((other) => other !== answer);
  const found = (got: string, details: Parameters<typeof broken>[1] = {}) =>
    broken(`With ${AT_ONCE} requests in flight, ${methodOf(answer)} got ${got}; alone, it works.`, {
      ...{ answer, control, assertion: assertionFor(answer), ...details },
      trial: [...answer.before, ...others.map(({ exchange }) => exchange), answer.exchange],
      together: AT_ONCE,
    });
  if (response && others.some((other) => idKey(other.request?.id) === idKey(response.id))) {
    const got = `the id ${brief(response.id)} of another of them, not its own ${brief(request?.id)}`;
    return found(got, { marks: member("id", response.id) });
  }
  if (!worked(answer)) {
    // A server may turn away what it has no room for.
    const refused = response?.kind === "error" || (answer.status ?? 0) >= 400;
    const clause = jsonrpcClauses.requestsAnswered;
    return found(gist(answer), { clause, atMost: refused ? "warn" : undefined });
  }
  if (membersOf(answer) === membersOf(control)) return undefined;
  const meant = controls.find((other) => membersOf(other) === membersOf(answer));
  return meant && found(`the result of ${methodOf(meant)}`, { marks: ['"result"'] });
}
