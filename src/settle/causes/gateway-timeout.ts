import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { settingFor } from "../../client/deployment.ts";
import { span } from "../../engine/judge/findings/finder.ts";
import { symptomOf } from "../outcome/symptom.ts";
import { carrierOf, type Turn } from "../read/turns.ts";
import { failsAlike, proxyNamed, rulingFor, type KnownCause } from "./cause.ts";

/** No one sets a timeout that is shorter. */
const SHORTEST_MS = 900;
const TIMED_OUT = [504, 524];

/** How long the turn's connection had been quiet, and open, when the other side closed it. */
function cutAfter(turn: Turn | undefined): { quiet: number; open: number } | undefined {
  if (!turn) return undefined;
  const { at, endedAt, ending, head, events = [] } = carrierOf(turn);
  const timedOut = TIMED_OUT.includes(head?.status ?? 0);
  const unfinished =
    ending === "complete" && ["no-response", "cut"].includes(symptomOf(turn)?.kind ?? "");
  if (endedAt === undefined || !(timedOut || unfinished || ending === "server-closed"))
    return undefined;
  // What a proxy had buffered arrives with the cut.
  const heardAt = events.findLast((event) => event.at < endedAt - 50)?.at ?? at;
  return { quiet: endedAt - heardAt, open: endedAt - at };
}

const near = (a: number, b: number) => Math.abs(a - b) <= Math.max(300, 0.1 * a);

/** Something on the way closes a connection after a fixed time. */
export const gatewayTimeout: KnownCause = async (context) => {
  const { dispute, live } = context;
  const cut = cutAfter(dispute.turn);
  const said = TIMED_OUT.includes(dispute.symptom.status ?? 0);
  if (!cut || dispute.turn.url === undefined || (!said && cut.open < SHORTEST_MS)) return undefined;
  const steps = await live?.recorded({ pauses: dispute.turn.stream !== undefined });
  const front = steps && (await live?.front.once(steps, live.longWaitMs));
  const again = failsAlike(front, dispute) ? cutAfter(front.turns.at(-1)) : undefined;
  const idle = again !== undefined && cut.quiet >= SHORTEST_MS && near(cut.quiet, again.quiet);
  const repeats = idle || (again !== undefined && near(cut.open, again.open));
  if (!said && !repeats) return undefined;
  const direct = repeats && steps ? await live?.direct?.once(steps, live.longWaitMs) : undefined;
  const proxy = proxyNamed(context, front);
  const ms = idle || said ? cut.quiet : cut.open;
  // A server that falls over takes as long each time too, but seldom a whole number of seconds.
  const round = Math.abs(ms - Math.round(ms / 1000) * 1000) <= 150;
  if (direct ? direct.symptom : !said && !(proxy && round)) return undefined;
  return rulingFor(context, {
    check: deploymentChecks.timeout,
    message: `A timeout in ${proxy ?? "the proxy"} ends the request after ${span(ms)}${idle || said ? " of silence" : ""}.`,
    proof: [
      repeats && "A replay ends after the same time.",
      direct
        ? "Sent straight to the server, the request gets its answer."
        : "--upstream with the server's own URL would show whether the server answers in the end.",
    ],
    fix: settingFor("timeout", proxy),
    trial: repeats ? front?.turns : undefined,
    control: direct?.turns,
  });
};
