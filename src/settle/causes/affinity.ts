import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { AFFINITY_PROBES, comesBack, refusesSession, settingFor } from "../../client/deployment.ts";
import { methodOf, type Step } from "../../script/step.ts";
import { sameName, type Header } from "../../wire/headers.ts";
import { opens, sessionIdOf } from "../outcome/session.ts";
import type { LiveServer } from "../play/live-server.ts";
import type { Turn } from "../read/turns.ts";
import { proxyNamed, rulingFor, type KnownCause } from "./cause.ts";

const refused = ({ head, text }: Turn) => refusesSession(head?.status, text);
const accepted = ({ head }: Turn) => head !== undefined && head.status < 300;

const spread = (turns: Turn[]) => comesBack(turns, refused, accepted);

/** The same request many times, each on a connection of its own, since some balance by those. */
function pings(live: LiveServer): Step[] {
  const anew = (line: Header): Header =>
    sameName(line[0], "connection") ? [line[0], "close"] : line;
  return live
    .byHand(Array<string>(AFFINITY_PROBES).fill("ping"))
    .filter((step) => !live.script.stream || step.verb === "GET" || methodOf(step) === "ping")
    .map((step) => ({ ...step, failed: true, headers: step.headers.map(anew) }));
}

const pingsIn = (turns: Turn[] = []) => turns.filter(({ step }) => methodOf(step) === "ping");

/** Several instances stand behind one address, and only one of them holds the session. */
export const affinity: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const { turn } = dispute;
  const key = (one: Turn) => one.stream ?? (opens(one) ? undefined : sessionIdOf(one));
  if (key(turn) === undefined || !refused(turn)) return undefined;
  const front = await live?.front.once(pings(live));
  // Without a replay, only requests of the same kind show that nothing else sets them apart.
  const seen = front
    ? pingsIn(front.turns)
    : file.turns.filter(
        (other) =>
          key(other) === key(turn) &&
          other.step.verb === "POST" &&
          other.responses.every(
            ({ message }) => message.kind === "result" || message.code !== -32601,
          ),
      );
  if (!spread(seen)) return undefined;
  const direct = await live?.direct?.once(pings(live));
  const proxy = proxyNamed(context, front);
  const byProxy = direct ? !spread(pingsIn(direct.turns)) : proxy !== undefined;
  const failed = seen.filter(refused).length;
  const upToRefusal = front?.turns.slice(0, front.turns.findLastIndex(refused) + 1);
  return rulingFor(context, {
    check: deploymentChecks.affinity,
    party: byProxy ? "intermediary" : "server",
    message: `${byProxy ? "The balancer" : "The deployment"} spreads one session over several instances, with no affinity.`,
    proof: [
      `Of ${seen.length} ${front ? "equal pings in one new session" : "requests in the session"}, ${failed} are refused as if the session were unknown, with accepted ones in between.`,
      "A session that had ended would stay refused.",
      direct && byProxy && "Sent straight to one instance, none is refused.",
    ],
    fix: settingFor("affinity", byProxy ? proxy : undefined),
    attempts: { made: seen.length, failed },
    trial: upToRefusal,
    repro: turn.stream
      ? {}
      : { tries: AFFINITY_PROBES, assertion: "all(.answers[]; .status < 300)" },
  });
};
