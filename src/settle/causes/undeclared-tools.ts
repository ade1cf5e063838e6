import { featuresDeclared } from "../../checks/capabilities/declared.ts";
import { arrayAt, objectAt } from "../../wire/json.ts";
import { isListing } from "../outcome/job.ts";
import { resultIn } from "../read/turns.ts";
import { rulingFor, type KnownCause } from "./cause.ts";

/** The server has tools and does not say so, and the client believes it. */
export const undeclaredTools: KnownCause = async (context) => {
  const { file, dispute, live } = context;
  const declared = objectAt(resultIn(dispute.turn), "capabilities");
  const stops = dispute.symptom.kind === "answer" && !file.turns.some(isListing);
  if (!live || !stops || !declared || declared.tools !== undefined) return undefined;
  const last = (await live.front.once(live.byHand(["tools/list"]))).turns.at(-1);
  if (!last || arrayAt(resultIn(last), "tools").length === 0) return undefined;
  return rulingFor(context, {
    check: featuresDeclared,
    message: "The server lists tools when it is asked, but does not declare the tools capability.",
    proof: ["A client uses only what is declared, so it never asks."],
    repro: {
      expected: { member: "tools" },
      assertion: ".response.result.capabilities.tools != null",
    },
  });
};
