import { conductChecks } from "../../checks/settle/conduct.ts";
import { span } from "../../engine/judge/findings/finder.ts";
import { at } from "../../wire/json.ts";
import { waitedMs } from "../outcome/dispute.ts";
import { isCancelledByUser } from "../outcome/got-past.ts";
import { carrierOf, paramsIn, resultIn, type Turn } from "../read/turns.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

const tookMs = (turn: Turn | undefined) =>
  turn && resultIn(turn) ? (turn.answeredAt ?? turn.at) - turn.at : undefined;

const reportsProgress = (turn: Turn | undefined) =>
  turn !== undefined && /notifications\\?\/progress/.test(carrierOf(turn).text);

/** The server answers, but later than the client is willing to wait. */
export const clientTimeout: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const { turn, symptom } = dispute;
  if (symptom.kind !== "silence" || turn.step.verb !== "POST" || isCancelledByUser(turn))
    return undefined;
  const waited = waitedMs(turn, file);
  const late = tookMs(turn);
  const steps = late === undefined && (await live?.recorded());
  const replayed = steps ? (await live?.front.once(steps, live.longWaitMs))?.turns : undefined;
  const last = replayed?.length === (steps || []).length ? replayed.at(-1) : undefined;
  const took = late ?? tookMs(last);
  const slow = took === undefined ? !replayed && reportsProgress(turn) : took >= 0.9 * waited;
  const gaveUp = turn.gaveUpAt !== undefined || turn.url === undefined;
  if (!slow || !gaveUp) return undefined;
  const asked = at(paramsIn(turn), "_meta", "progressToken") !== undefined;
  return rulingFor(context, {
    check: conductChecks.patience,
    message: `The client's own timeout of ${span(waited)} runs out while the server is still at work.`,
    proof: [
      took === undefined
        ? "The server reports progress until then."
        : `${late === undefined ? "In a replay the" : "The"} result comes after ${span(took)}.`,
      !asked && "The request does not ask for progress, so the server may send none.",
      "No clause says how long a server may take.",
    ],
    control: replayed,
    repro: false,
  });
};
