/** Sends a fixture's steps, and says when that has to stop short of the assertion. */
import type { Answer } from "../client/answer.ts";
import { Dialer } from "../client/dialer.ts";
import { nextStepFor, timedOut } from "../client/failure.ts";
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, type LinkOptions } from "../client/link.ts";
import type { StdioLink } from "../client/stdio.ts";
import { Unplayable } from "../script/fill.ts";
import type { Player } from "../script/player.ts";
import { LATEST } from "../spec/revisions.ts";
import type { Plan } from "./plan.ts";
import type { FixtureStep } from "./steps.ts";
import { Stop, stopFor } from "./stop.ts";

/** How long we listen for what may or may not come. */
const LINGER_MS = 300;

/** Throws a `Stop`. */
export async function sendSteps(player: Player, plan: Plan, options: LinkOptions): Promise<void> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, startTimeoutMs = DEFAULT_START_TIMEOUT_MS } = options;
  const last = plan.steps.at(-1);
  if (!last) throw new Stop("inconclusive", "No request has a body to send.", "Run it over HTTP.");
  const startMs = startTimeoutMs - timeoutMs;
  const patience = { answerMs: timeoutMs, startMs, bootMs: 0, lingerMs: LINGER_MS };
  const { process } = player;
  let started: Promise<void> | undefined;
  const review = async (answer: Answer, { request }: FixtureStep) => {
    if (!process) return requireAnswer(answer, request.line);
    const { failure } = process;
    if (failure && failure.kind !== "exited") throw stopFor(failure, request.line);
    if (player.heard || !(failure ?? answer.failure)) return;
    await (started ??= requireStart(process, plan, { ...options, startTimeoutMs }));
  };
  try {
    const steps = plan.steps.map(({ step }) => step);
    for await (const { answer } of player.play(steps, patience)) {
      await review(answer, plan.steps[player.played.length - 1] ?? last);
    }
  } catch (error) {
    throw error instanceof Unplayable ? stopAt(error, plan.steps[error.index] ?? last) : error;
  }
  await listen(player, last.step.timeoutMs ?? LINGER_MS, options.startTimeoutMs ?? timeoutMs);
  const answer = player.played.at(-1)?.answer;
  if (process && answer) await review(answer, last);
}

/** Lets the answers that are still arriving come in. */
async function listen(player: Player, lastMs: number, startMs: number): Promise<void> {
  const answers = player.played.map(({ answer }) => answer);
  const last = answers.at(-1);
  if (player.process && !last?.request) {
    // With nothing asked, no answer tells us that the server has had its say.
    await player.process.until(() => player.heard, startMs);
    await player.process.until(() => false, lastMs);
    return;
  }
  const open = answers.filter(
    ({ exchange }) => exchange.transport === "stdio" || exchange.keptOpen,
  );
  const waitFor = (answer: Answer) => (answer === last && !answer.failure ? lastMs : LINGER_MS);
  await Promise.all(open.map((answer) => answer.until(() => false, waitFor(answer))));
}

function requireAnswer({ call, failure: ours, status }: Answer, line: number): void {
  const failure = call?.failure ?? ours;
  if (!failure) return;
  // What a stream held before it broke or fell silent is still an answer, and the filter judges it.
  const streamed = call?.isStream || (status === 202 && call?.over && !call.failure);
  if (!streamed || !["reset", "timeout"].includes(failure.kind)) throw stopFor(failure, line);
}

/** The control for a server that never spoke: does it answer an ordinary first request? */
async function requireStart(process: StdioLink, { target }: Plan, options: LinkOptions) {
  const dialer = new Dialer(target, options);
  const { heard } = await dialer.open(LATEST.legacy);
  await dialer.close();
  if (heard) return;
  const failure = process.failure ?? timedOut(dialer.startTimeoutMs, "start-timeout");
  const what = process.failure ? "did not start" : "is silent";
  throw new Stop("inconclusive", `The server ${what}: ${failure.detail}.`, nextStepFor(failure));
}

function stopAt({ obstacle, message }: Unplayable, { request, needs }: FixtureStep): Stop {
  if (obstacle.kind === "missing-value") {
    const expression = needs.find((one) => one.endsWith(`.response.${obstacle.slot.take}`));
    const lack = `Line ${request.line} needs {{${expression}}}, which that answer does not hold.`;
    return new Stop("fail", lack);
  }
  return new Stop(
    "inconclusive",
    message.replace(/^Step \d+/, `The request on line ${request.line}`),
    "Write that address in the file, and run it without --against.",
  );
}
