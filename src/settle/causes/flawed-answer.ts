import { settleChecks } from "../../checks/settle/rulings.ts";
import { paginationClauses } from "../../checks/pagination/clauses.ts";
import { flawsIn } from "../outcome/flaws.ts";
import type { ReplayRun } from "../play/play.ts";
import { serverBreaches } from "../read/breaches.ts";
import { casesOfBreach, recordedCase } from "../ruling/repro-case.ts";
import { CLIENT_ON_TRIAL } from "../ruling/ruling.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The client stops at an answer in which the rules find something. */
export const flawedAnswer: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const flaws = dispute.symptom.kind === "answer" ? flawsIn(dispute.turn, file) : [];
  const [flaw] = flaws;
  if (!flaw) return undefined;
  const cases = casesOfBreach(flaw, file);
  if (flaw.verdict !== "fail" && flaw.clause.id !== paginationClauses.advances.id) {
    return {
      party: "undetermined",
      sentences: [
        "No MUST is broken, but published clients are known to stop at this:",
        flaw.message,
      ],
      differences: flaws.map(({ message }) => ({ description: message })),
      results: flaws,
      cases,
      problem: {
        cause: "The file does not show whether the client took this answer.",
        next: CLIENT_ON_TRIAL,
      },
    };
  }
  const shows = (run: ReplayRun) =>
    serverBreaches(run).some(({ result }) => result.check === flaw.check);
  const steps = await live?.recorded();
  const front = steps && (await live?.front.once(steps));
  const again = front !== undefined && shows(front);
  const direct = again && steps ? await live?.direct?.once(steps) : undefined;
  if (direct && !direct.symptom && !shows(direct)) {
    return rulingFor(context, {
      check: settleChecks.relayed,
      message: `The proxy changes the server's answer: ${flaw.message}`,
      proof: ["Straight from the server, the answer conforms."],
      control: direct.turns,
      repro: cases[0] ?? false,
    });
  }
  return {
    party: "server",
    sentences: [
      `The server breaks a ${flaw.clause.level} in that answer (${flaw.clause.document}): ${flaw.message}`,
      ...(again ? ["A replay gets an answer with the same fault."] : []),
    ],
    differences: [{ description: flaw.message, party: "server", clause: flaw.clause }],
    results: flaws.filter(({ verdict }) => verdict === flaw.verdict),
    cases,
    notes: [
      ...(front && !again
        ? ["A replay does not show the fault, so the server may have been mended."]
        : []),
      ...(recordedCase(file, dispute)
        ? []
        : ["The request may write, so the bundle holds no script that sends it."]),
    ],
  };
};
