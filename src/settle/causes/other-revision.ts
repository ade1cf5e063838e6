/** The two sides have no revision in common, which no clause forbids. */
import { eraOf, isRevision, LATEST } from "../../spec/revisions.ts";
import { stringAt } from "../../wire/json.ts";
import { opens } from "../outcome/session.ts";
import { paramsIn, resultIn } from "../read/turns.ts";
import { caseOfTurns } from "../ruling/repro-case.ts";
import { atOpening, failsAlike, type KnownCause } from "./cause.ts";

export const otherEra: KnownCause = async (context) => {
  const { dispute, live, revision } = context;
  const { kind } = dispute.symptom;
  const refused = kind === "refusal" || kind === "silence";
  if (!live || !refused || !atOpening(context) || dispute.turn.step.verb !== "POST")
    return undefined;
  const modern = eraOf(revision) === "modern";
  const own = await live.front.once([live.greeting()]);
  if (!failsAlike(own, dispute)) return undefined;
  const other = await live.front.once([live.greeting(modern ? LATEST.legacy : LATEST.modern)]);
  // A failure that comes and goes would pass for a difference between the eras.
  if (other.symptom || !failsAlike(await live.front.once([live.greeting()]), dispute))
    return undefined;
  return {
    party: "none",
    sentences: [
      modern
        ? `The client speaks ${revision}, and the server only the legacy revisions: initialize works, with the same credentials.`
        : `The client speaks ${revision}, and the server only ${LATEST.modern}, which has no handshake.`,
      "No clause obliges either to speak both eras.",
      modern
        ? "A client that speaks both has to fall back to initialize here."
        : "Upgrade the client, or have the server answer initialize too.",
    ],
    attempts: { made: 2, failed: 2 },
    cases: [caseOfTurns(own.turns)],
  };
};

export const otherRevision: KnownCause = ({ file, dispute: { turn, symptom } }) => {
  const asked = stringAt(paramsIn(turn), "protocolVersion");
  const offered = stringAt(resultIn(turn), "protocolVersion");
  const confirmed = file.turns.some(
    ({ at, sent }) =>
      at > turn.at && sent.some(({ value }) => value.method === "notifications/initialized"),
  );
  if (symptom.kind !== "answer" || !opens(turn) || confirmed || asked === offered) return undefined;
  if (!isRevision(offered)) return undefined;
  return {
    party: "none",
    sentences: [
      `The client asks for the protocol version ${asked}, and the server offers ${offered}.`,
      "A server may offer another version, and a client that does not speak it should disconnect.",
      "Upgrade the side that has the older one.",
    ],
    differences: [{ description: `the server offers ${offered}, not ${asked}` }],
  };
};
