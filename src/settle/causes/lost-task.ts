import { durable, kept } from "../../checks/tasks/extension/retention.ts";
import { casesOfBreach } from "../ruling/repro-case.ts";
import { failsAlike, type KnownCause } from "./cause.ts";

/** The error for an unknown task is a proper one, except for a task that the server should know. */
export const lostTask: KnownCause = async ({ file, dispute, live }) => {
  const result = file.breaches.find(
    ({ turn, result }) => turn === dispute.turn && [durable.id, kept.id].includes(result.check),
  )?.result;
  if (!result) return undefined;
  const steps = await live?.recorded({ pauses: true });
  const front = steps && (await live?.front.once(steps));
  const again = failsAlike(front, dispute);
  return {
    party: "server",
    sentences: [
      result.message,
      "The poll names the task as the server gave it out, and comes within its ttlMs.",
      ...(again ? ["A replay loses its task in the same way."] : []),
      result.fix ?? "",
    ],
    differences: [{ description: result.message, party: "server", clause: result.clause }],
    results: [result],
    cases: casesOfBreach(result, file),
    notes:
      front && !again
        ? [
            "A replay finds its task, so the poll may have reached another instance, or the server has been mended.",
          ]
        : [],
  };
};
