import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  working,
  type Outcome,
} from "../../engine/outcome.ts";
import { usualControl } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { MODERN } from "../../spec/revisions.ts";
import { at, type JsonObject } from "../../wire/json.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";

const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const PATIENCE_MS = 1500;
/** How long we stay, to see what else the subscription carries or whether it ends. */
const STAY_MS = 100;

/** Asks for one kind only, so that a server that sends the others shows it. */
async function filterFor(context: ExperimentContext): Promise<JsonObject | undefined> {
  const kinds = ["tools", "prompts", "resources"];
  const kind = kinds.find((each) => at(context.capabilities, each, "listChanged") === true);
  if (kind) return { [`${kind}ListChanged`]: true };
  if (at(context.capabilities, "resources", "subscribe") !== true) return undefined;
  const uri = at((await context.list("resources")).items, 0, "uri");
  return typeof uri === "string" ? { resourceSubscriptions: [uri] } : undefined;
}

async function leave(session: Session, listening: Answer): Promise<void> {
  if (session.transport === "stdio" && !listening.response) {
    await session.notify("notifications/cancelled", { requestId: listening.request?.id });
    // Its answer shows the rules that the cancellation has been read.
    await session.request(session.usual);
  }
  listening.close();
}

function findingOf(answer: Answer, control: Answer): Outcome {
  const shown = { answer, control, assertion: `any(.messages[]; .method == "${ACKNOWLEDGED}")` };
  if (answer.messages.some(({ value }) => value.method === ACKNOWLEDGED)) {
    return held("The server acknowledged a subscription.", { answer });
  }
  if (answer.response?.kind === "error" && answer.code === ERROR.methodNotFound) {
    const message = `The server declares change notifications, but subscriptions/listen got ${gist(answer)}.`;
    return broken(message, { ...shown, marks: [String(answer.code)] });
  }
  // A server may be at its limit of subscriptions, or want other credentials for them.
  if (answer.response?.kind === "error" || (answer.status ?? 0) >= 300 || answer.failure) {
    return inconclusive(`subscriptions/listen got ${gist(answer)}.`, { answer });
  }
  const message = "subscriptions/listen was not acknowledged while other requests were answered.";
  return broken(message, {
    ...shown,
    atMost: "warn",
    fix: `Send ${ACKNOWLEDGED} at once, and let no proxy buffer it.`,
  });
}

export const listenServed: Experiment = {
  id: "subscriptions/listen-served",
  title: "A server that declares change notifications accepts a subscription",
  headline: "Change notifications are declared but a subscription is refused",
  party: "server",
  clause: jsonrpcClauses.baseSupported,
  revisions: MODERN,
  fix: "Implement subscriptions/listen, or declare neither listChanged nor subscribe.",
  explainedBy: ["subscriptions/acknowledged-first", "subscriptions/id-carried"],
  async run(context) {
    const { session, options } = context;
    const notifications = await filterFor(context);
    if (!notifications) return skipped("The server declares nothing to subscribe to.");
    const control = await working(usualControl(context));
    const answer = session.start("subscriptions/listen", { notifications });
    const heard = () =>
      answer.messages.some(({ value }) => value.method === ACKNOWLEDGED) || answer.settled;
    try {
      if (!(await answer.until(heard, Math.max(PATIENCE_MS, 20 * control.tookMs)))) {
        await working(usualControl(context));
        await answer.until(heard, PATIENCE_MS);
      }
      await (options.quick ? usualControl(context) : answer.until(() => answer.over, STAY_MS));
      return findingOf(answer, control);
    } finally {
      await leave(session, answer);
    }
  },
};
