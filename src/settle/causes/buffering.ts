import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { settingFor } from "../../client/deployment.ts";
import { span } from "../../engine/judge/findings/finder.ts";
import { waitedMs } from "../outcome/dispute.ts";
import type { ReplayRun } from "../play/play.ts";
import { proxyNamed, rulingFor, type DisputeContext, type KnownCause } from "./cause.ts";
import { eventTimes, heardNothing, heldBack } from "./held-stream.ts";

/** Reports of progress that all come in the last tenth of the call were not sent then. */
function allAtTheEnd({ file, dispute }: DisputeContext, { turns }: ReplayRun): string | undefined {
  const times = eventTimes(turns.at(-1));
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  return times.length >= 3 && first >= 0.9 * last && first >= 0.9 * waitedMs(dispute.turn, file)
    ? `In a replay all ${times.length} events arrive together, after ${span(first)}.`
    : undefined;
}

/** A proxy keeps a stream until it ends, or until its buffer is full. */
export const buffering: KnownCause = async (context) => {
  const { live } = context;
  const suspect = heardNothing(context) && (live?.direct ?? proxyNamed(context));
  const steps = suspect && (await live?.recorded());
  if (!live || !steps) return undefined;
  const direct = await live.direct?.once(steps);
  const held = await live.front.once(steps, direct ? undefined : live.longWaitMs);
  const timing = direct
    ? heldBack(context, held, direct, "straight from the server")
    : allAtTheEnd(context, held);
  if (!timing) return undefined;
  // An answer that is held back brings no headers, so another has to name the proxy.
  const proxy =
    proxyNamed(context, held) ?? proxyNamed(context, await live.front.once([live.greeting()]));
  return rulingFor(context, {
    check: deploymentChecks.delivery,
    message: `Buffering in ${proxy ?? "the proxy"} holds the stream's events back.`,
    proof: [
      timing,
      !direct && "--upstream with the server's own URL would confirm that it sends them in time.",
    ],
    fix: settingFor("buffering", proxy),
    trial: held.turns,
    control: direct?.turns,
  });
};
