import { refusalIn } from "../../capture/refusals.ts";
import { sendText } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, working } from "../../engine/outcome.ts";
import { sendDetectingDrops, usualControl } from "../../engine/trial.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { jsonrpcClauses } from "./clauses.ts";

export const batchReceived: Experiment = {
  id: "jsonrpc/batch-received",
  title: "A batch of requests gets a response to each",
  headline: "A batch does not get a response to each request",
  party: "server",
  clause: jsonrpcClauses.batchesReceived,
  fix: "Take an array as a batch, and answer each request in it. Or stop offering 2025-03-26, the one revision that asks for this.",
  last: true,
  async run(context) {
    const { session } = context;
    const control = await working(usualControl(context));
    const drafts = [1, 2].map(() => session.draftRequest(session.usual, {}));
    const batch = drafts.map(({ message }) => message);
    const edit = sendText(JSON.stringify(batch));
    const answer = await sendDetectingDrops(session, control, (step) =>
      session.send(() => session.draft("POST", batch[0], { edit }), { ...step, resend: true }),
    );
    if (refusalIn(answer.exchange)) await working(answer);
    const results = () =>
      batch.filter((request) =>
        answer.messages.some((m) => m.kind === "result" && idKey(m.id) === idKey(request?.id)),
      ).length;
    if (answer.ok) await answer.until(() => results() === batch.length, session.around.timeoutMs);
    const shown = { answer, assertion: '[.messages[] | select(has("result"))] | length == 2' };
    if (results() === batch.length) return held("A batch of two requests got two results.", shown);
    const got = results() > 0 ? "a result for only one" : gist(answer);
    return broken(`A batch of two requests got ${got}.`, { ...shown, control });
  },
};
