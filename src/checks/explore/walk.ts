/** Sends the session that a plan describes. */
import type { Answer } from "../../client/answer.ts";
import { edits, type Edit } from "../../client/draft.ts";
import type { Session, StepOptions } from "../../client/session.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { skipped, EndAttempt } from "../../engine/outcome.ts";
import { STREAM_HEAD_MS } from "../../engine/places/requests.ts";
import { sendDetectingDrops } from "../../engine/trial.ts";
import { worked } from "../../engine/try-variation.ts";
import { isTimed, type Choice } from "./plans.ts";

const BRISK = { leastMs: 1000, factor: 20 };

/**
 * Resolves with the first answer that is wrong, or else the last. Only a `thorough` walk waits long
 * enough to call an answer missing.
 */
export async function walk(
  context: ExperimentContext,
  plan: readonly Choice[],
  thorough = false,
): Promise<Answer> {
  const has = (kind: Choice["kind"]) => plan.some((choice) => choice.kind === kind);
  const forms = plan.filter((choice) => choice.kind === "form");
  const usual = edits(
    ...forms.filter((choice) => !choice.form.once && !isTimed(choice)).map(({ form }) => form.edit),
  );
  const final = edits(...forms.map(({ form }) => form.edit));
  let opening = true;
  const options = { edit: ((draft) => opening && usual(draft)) satisfies Edit };
  const session = await (has("no-greeting") ? context.dial(options) : context.open(options));
  opening = false;
  try {
    const { greeting, initialized } = session;
    if (!greeting && !has("no-greeting"))
      throw new EndAttempt(skipped("The server opened no second stream."));
    if (
      greeting &&
      !worked(greeting) &&
      (context.era === "legacy" || session.usual === "server/discover")
    )
      return greeting;
    const accepted = context.session.initialized && worked(context.session.initialized);
    if (initialized && accepted && !worked(initialized)) return initialized;

    const steps = plan.flatMap((choice) =>
      choice.kind === "request" ? { method: choice.method, edit: usual } : [],
    );
    steps.push({ method: session.usual, edit: final });
    const listens = forms.some(({ form }) => form.streamFirst);
    const stream = listens
      ? await session.http("GET", { timeoutMs: STREAM_HEAD_MS, edit: usual })
      : undefined;
    const answers = await askAll(
      steps,
      has("overlap"),
      asker(context, session, thorough, !greeting),
    );
    const failed = answers.findIndex((answer) => !worked(answer));
    const answer = answers.at(failed) as Answer;
    const opener = context.era === "modern" ? greeting : undefined;
    for (const earlier of [opener, stream, ...answers.slice(0, failed)]) {
      if (!earlier) continue;
      const open = earlier === stream ? !stream.over : has("overlap") && earlier !== opener;
      const { exchange } = earlier;
      answer.before.push(
        exchange.transport === "http" && open ? { ...exchange, keptOpen: true } : exchange,
      );
    }
    stream?.close();
    return answer;
  } finally {
    await session.close();
  }
}

interface Ask {
  method: string;
  edit: Edit;
}

function asker(
  context: ExperimentContext,
  session: Session,
  thorough: boolean,
  cold: boolean,
): (ask: Ask) => Promise<Answer> {
  const briskMs = Math.min(
    session.around.timeoutMs,
    Math.max(BRISK.leastMs, BRISK.factor * context.byHand.tookMs),
  );
  // A process that has not been greeted is still starting.
  const startMs =
    cold && context.transport === "stdio" ? 3 * (context.session.greeting?.tookMs ?? 0) : 0;
  return ({ method, edit }) => {
    const send = ({ timeoutMs = briskMs }: StepOptions) =>
      session.request(method, {}, { timeoutMs: timeoutMs + startMs, edit });
    return thorough ? sendDetectingDrops(session, context.byHand, send) : send({});
  };
}

async function askAll(
  steps: Ask[],
  overlap: boolean,
  ask: (step: Ask) => Promise<Answer>,
): Promise<Answer[]> {
  if (overlap) return Promise.all(steps.map(ask));
  const answers: Answer[] = [];
  for (const step of steps) {
    const answer = await ask(step);
    answers.push(answer);
    if (!worked(answer)) break;
  }
  return answers;
}
