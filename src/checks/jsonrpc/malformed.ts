/** Input that is no message. It comes last, since it is what most often brings a server down. */
import type { Answer } from "../../client/answer.ts";
import { sendText } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { broken, held, inconclusive, working, type Outcome } from "../../engine/outcome.ts";
import { sendDetectingDrops, usualControl } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { rfcClauses } from "../http/rfc-clauses.ts";
import { jsonrpcClauses } from "./clauses.ts";

const CUT_OFF = { name: "JSON that is cut off", text: '{"jsonrpc":"2.0","method":' };
const INPUTS = [
  CUT_OFF,
  { name: "the JSON value null", text: "null" },
  { name: "a method that is a number", text: '{"jsonrpc":"2.0","method":7}' },
];
/** How long an error may lag behind the answer to the request that followed the bad line. */
const LAG_MS = 50;

interface Probed {
  answer: Answer;
  /** The usual request, sent after it. */
  after: Answer;
}

async function probe({ session, byHand }: ExperimentContext, text: string): Promise<Probed> {
  const draft = () => ({
    ...session.draftRequest(session.usual, {}, { edit: sendText(text) }),
    message: undefined,
  });
  const answer =
    session.transport === "http"
      ? await session.send(draft, { resend: true })
      : session.dispatch(draft());
  if (answer.call) await answer.call.done(session.around.timeoutMs);
  const after = await sendDetectingDrops(session, byHand, (step) =>
    session.request(session.usual, {}, step),
  );
  await answer.until(() => answer.settled, LAG_MS);
  answer.close();
  after.before.push(answer.exchange);
  return { answer, after };
}

/** Whether the request after the bad input shows that the server, or the session, is gone. */
function isDown(session: Session, { failure }: Answer): boolean {
  return session.wire.dead || failure?.kind === "refused" || failure?.kind === "reset";
}

function wasRefused({ status = 0, response, doubtful }: Answer): boolean {
  return (status >= 400 && status < 500) || (response ?? doubtful)?.kind === "error";
}

export const malformedSurvived: Experiment = {
  id: "jsonrpc/malformed-survived",
  title: "Malformed input brings no crash",
  headline: "Malformed input brings the server down or makes it fail",
  party: "server",
  clause: jsonrpcClauses.malformedRefused,
  covers: [rfcClauses.clientErrorStatus],
  fix: "Catch what parsing throws, check that the value is a message, and answer error -32700 or -32600; over HTTP, with status 400.",
  last: true,
  async run(context) {
    const control = await working(usualControl(context));
    let last: Answer | undefined;
    let lesser: Outcome | undefined;
    for (const { name, text } of INPUTS) {
      const { answer, after } = await probe(context, text);
      const shown = { control, marks: [text], assertion: aResult.jq };
      if (isDown(context.session, after)) {
        const how = after.failure?.detail ?? "it closed the stream";
        // The refused connection is the evidence here, so the steps stand in for the answer.
        const evidence = context.transport === "stdio" ? { answer: after } : { trial: after.steps };
        const final = context.transport !== "stdio";
        if (!wasRefused(answer)) {
          const message = `After ${name}, the server was gone: ${how}.`;
          return broken(message, { ...shown, ...evidence, final });
        }
        const message = `The server refused ${name}, as it should, and then ended: ${how}. It may shut down, but one bad message then costs the client its session.`;
        return broken(message, { ...shown, ...evidence, final, atMost: "warn" });
      }
      if (!after.ok)
        return inconclusive(`After ${name}, we got ${gist(after)}.`, { answer: after });
      last = after;
      if ((answer.status ?? 0) < 500 && answer.failure?.kind !== "reset") continue;
      const message = `A body of ${name} got ${gist(answer)}.`;
      const marks = [text, String(answer.status ?? "")].filter(Boolean);
      const crash = { answer, control, marks, assertion: ".status < 500" };
      // The server carried on, and any error status will do for a refusal.
      lesser ??= broken(message, { ...crash, clause: rfcClauses.clientErrorStatus });
    }
    const names = INPUTS.map(({ name }) => name).join("; ");
    return (
      lesser ??
      held(`The server carried on after ${names}.`, { answer: last, assertion: aResult.jq })
    );
  },
};

export const malformedRefused: Experiment = {
  id: "jsonrpc/malformed-refused",
  title: "Input that is not JSON gets a parse error",
  headline: "Input that is not JSON gets no parse error",
  party: "server",
  clause: jsonrpcClauses.malformedRefused,
  // The client has broken a MUST of its own by then.
  atMost: "warn",
  explainedBy: [malformedSurvived.id],
  fix: "Answer text that is not JSON with error -32700, and with a null id or none.",
  last: true,
  async run(context) {
    const control = await working(usualControl(context));
    const { answer, after } = await probe(context, CUT_OFF.text);
    const { status = 0, code } = answer;
    const message = `${CUT_OFF.name} got ${gist(answer)}.`;
    const assertion = `(.status // 0) >= 400 or .response.error.code == ${ERROR.parse}`;
    if ((status >= 400 && status < 500) || code === ERROR.parse) {
      return held(message, { answer, assertion });
    }
    // A crash is the other check's to report, and this one must not take it for a flaky server.
    const evidence = after.ok ? { answer } : { trial: after.steps };
    return broken(message, { ...evidence, control, assertion, marks: [CUT_OFF.text], final: true });
  },
};
