import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Experiment } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  working,
  type Outcome,
} from "../../engine/outcome.ts";
import { retryAfterMs } from "../../wire/headers.ts";
import { rfcClauses } from "./rfc-clauses.ts";

const saysWhen = ({ headers }: Answer) => retryAfterMs(headers, 0) !== undefined;

/** A 503 that says when to come back is HTTP's other way of shedding load. */
const isThrottled = (answer: Answer) =>
  answer.status === 429 || (answer.status === 503 && saysWhen(answer));

function findingOf(answers: Answer[], control: Answer): Outcome {
  const of = (some: Answer[]) => `${some.length} of ${answers.length} requests sent at once`;
  const throttled = answers.filter(isThrottled);
  const vague = throttled.filter((answer) => !saysWhen(answer));
  // A request that never left, or that we gave up on, shows our own limits.
  const lost = answers.filter(
    ({ failure, response }) => !response && (failure?.unsent || failure?.kind === "timeout"),
  );
  const failed = answers.filter(
    (answer) => !answer.ok && !isThrottled(answer) && !lost.includes(answer),
  );
  if (failed[0]) {
    return broken(`${of(failed)} failed without a 429; the first got ${gist(failed[0])}.`, {
      answer: failed[0],
      control,
      burst: answers.length,
    });
  }
  if (vague[0]) {
    const message = `${of(vague)} got a 429 with no usable Retry-After.`;
    return broken(message, {
      answer: vague[0],
      control,
      burst: answers.length,
      marks: ["429"],
      clause: rfcClauses.retryAfter,
    });
  }
  if (throttled.length > 0)
    return held(`${of(throttled)} were throttled, and told when to come back.`);
  return lost[0]
    ? inconclusive(`${of(lost)} got ${gist(lost[0])}.`)
    : inconclusive(
        `All ${answers.length} requests were served, so we saw no throttling; a larger --burst may.`,
      );
}

export const burst: Experiment = {
  id: "http/throttling",
  title: "Throttling is a 429 with Retry-After",
  headline: "Throttling is not a 429 with a true Retry-After",
  party: "server",
  clause: rfcClauses.tooManyRequests,
  covers: [rfcClauses.retryAfter],
  transports: ["http", "sse"],
  fix: "Answer what you cannot serve now with 429 and Retry-After. A client takes a 500 for a bug, or for an unknown outcome.",
  last: true,
  single: true,
  seesRefusals: true,
  unless: ({ options }) =>
    !options.burst && skipped("It sends many requests at once.", "--burst N"),
  async run({ session, options, capabilities }) {
    // Rate limits often exempt `ping`.
    const method = capabilities.tools ? "tools/list" : session.usual;
    const control = await working(session.request(method));
    const answers = Array.from({ length: options.burst ?? 0 }, () =>
      session.start(method, {}, { resend: true, unpaced: true }),
    );
    await Promise.all(answers.map((answer) => session.await(answer)));
    const limited = answers.findLast(({ status }) => status === 429);
    if (limited) session.around.outbox.throttled(limited.headers);
    const finding = findingOf(answers, control);
    for (const answer of answers) if (!answer.settled) answer.close();
    return finding;
  },
};
