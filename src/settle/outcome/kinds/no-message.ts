import { brief } from "../../../wire/json.ts";
import { endpointNamedBy, type Turn } from "../../read/turns.ts";
import { failureAt, labelOf, type FailureKind, type SessionFailure } from "../dispute.ts";
import { unresolvedIn } from "../got-past.ts";
import { plainAnswer, SILENCE, symptomOf } from "../symptom.ts";

/** A client that sends only GET requests waits for the `endpoint` event of HTTP+SSE. */
function onStream(turn: Turn): SessionFailure {
  const symptom = symptomOf(turn);
  if (symptom) return failureAt(turn, symptom);
  const endpoint = endpointNamedBy(turn);
  const opened = `In the file, ${labelOf(turn)} opens a stream`;
  return endpoint === undefined
    ? { turn, symptom: SILENCE, summary: `${opened} on which no endpoint event arrives.` }
    : {
        turn,
        symptom: plainAnswer(turn),
        summary: `${opened} that names the endpoint ${brief(endpoint, 120)}, and no message is posted there.`,
      };
}

/** The session ended over HTTP before the server had sent any JSON-RPC message. */
export const noMessage: FailureKind = {
  name: "no-message",
  find(file) {
    const { turns } = file;
    if (turns.some(({ url }) => url === undefined)) return [];
    const posts = turns.filter(({ step }) => step.verb === "POST");
    if (posts.length === 0) return turns.slice(0, 1).map(onStream);
    const failures = unresolvedIn(file).filter(({ turn }) => turn.step.verb === "POST");
    const heard = posts.some(({ responses }) =>
      responses.some(({ message }) => message.id != null),
    );
    return heard ? [] : failures.slice(0, 1).filter(({ symptom }) => symptom.kind !== "silence");
  },
};
