/** Does a stream that has nothing to say stay open? */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import { openQuietStream } from "../../client/watch/quiet-stream.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  EndAttempt,
  type Outcome,
} from "../../engine/outcome.ts";
import { durationText, plural } from "../../results/quantities.ts";
import { ERROR } from "../../spec/names.ts";
import { at } from "../../wire/json.ts";
import { streamClauses } from "./clauses.ts";
import { asRealClientsDo, onEachPath, type Paths } from "./paths.ts";
import { Stopwatch } from "./stopwatch.ts";

interface Wait {
  answer: Answer;
  opened: boolean;
  keepAlives: number[];
  /** When it ended, if it did. */
  endAt: number | undefined;
  silentMs: number | undefined;
}

const KEEP_ALIVE = "have the server send a comment line, such as `:`, on a quiet stream";

export const idle: Experiment = {
  id: "streams/idle",
  title: "A quiet stream stays open",
  headline: "A quiet stream is cut",
  party: "server",
  clause: [streamClauses.keepAlive, streamClauses.mayDisconnect],
  atMost: "advisory",
  fix: "Keep a quiet stream open, and send a comment line on it every 15 seconds or so.",
  transports: ["http"],
  session: "own",
  timed: true,
  single: true,
  unless: ({ options }) =>
    options.idleMs === undefined &&
    skipped("It keeps a quiet stream open.", "--streams --idle SECONDS"),
  async run(context) {
    const idleMs = context.options.idleMs ?? 0;
    return verdictOn(
      await onEachPath(context, (session, label) => measure(context, session, idleMs, label)),
      idleMs,
    );
  },
};

async function measure(
  context: ExperimentContext,
  session: Session,
  idleMs: number,
  label: string,
): Promise<Wait> {
  const watch = new Stopwatch();
  const { onItem, onMessage } = watch;
  const lists = ["tools", "prompts", "resources"].filter(
    (list) => at(session.capabilities, list, "listChanged") === true,
  );
  const filter = Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true]));
  const answer = openQuietStream(session, filter, {
    onItem,
    onMessage,
    edit: asRealClientsDo,
    forget: false,
    resend: false,
  });
  if (answer) await watch.follow(answer).until(() => answer.over || answer.response, idleMs);
  const timeline = watch.stop(`quiet stream (${label})`);
  const nothingToHear = session.era === "modern" && lists.length === 0 && answer?.response;
  if (!answer || answer.status === 405 || answer.code === ERROR.methodNotFound || nothingToHear) {
    throw new EndAttempt(skipped("The server offers no stream that stays open."));
  }
  context.timeline(timeline);
  return {
    answer,
    opened: answer.status === 200 && answer.call?.isStream === true,
    keepAlives: watch.times("keep-alive"),
    endAt: watch.times("cut")[0] ?? watch.times("result")[0],
    silentMs: watch.silentBeforeCutMs,
  };
}

function keepAlivesOf({ keepAlives }: Wait): string {
  const [first = 0, last = 0] = [keepAlives[0], keepAlives.at(-1)];
  if (keepAlives.length < 2) return keepAlives.length === 0 ? "no keep-alives" : "one keep-alive";
  return `${plural(keepAlives.length, "keep-alive")}, ${durationText(Math.round((last - first) / (keepAlives.length - 1)))} apart`;
}

function storyOf(wait: Wait, idleMs: number): string {
  if (wait.endAt !== undefined)
    return `cut after ${durationText(wait.endAt)}, with ${keepAlivesOf(wait)}`;
  return wait.opened
    ? `open for ${durationText(idleMs)}, with ${keepAlivesOf(wait)}`
    : `no headers within ${durationText(idleMs)}`;
}

function verdictOn({ given, direct, proxy }: Paths<Wait>, idleMs: number): Outcome {
  const { answer, opened, endAt, silentMs } = given;
  // A proxy that gets no headers in time answers for the server.
  const timedOut = [502, 504, 524].includes(answer.status ?? 0) && (endAt ?? 0) >= 500;
  if (!opened && answer.status !== undefined && !timedOut) {
    return inconclusive(`The request for a stream got ${gist(answer)}.`, { answer });
  }
  const story = `The quiet stream was ${storyOf(given, idleMs)}`;
  const swallowed = given.keepAlives.length === 0 && (direct?.keepAlives.length ?? 0) > 1;
  if (opened && endAt === undefined && !swallowed) return held(`${story}.`);

  const directIsBetter = direct?.opened && (direct.endAt ?? Infinity) > (endAt ?? 0) * 1.5;
  const what =
    endAt !== undefined || opened
      ? story
      : `The quiet stream brought no headers within ${durationText(idleMs)}`;
  if (answer.response)
    return broken(`The server ended the quiet stream after ${durationText(endAt ?? 0)}.`, {
      answer,
    });
  if (direct && !directIsBetter) {
    return broken(`${what}, and the direct path did no better, so the cause is in the server.`, {
      answer: direct.answer,
    });
  }
  if (!proxy)
    return broken(`${what}; --direct tells whether the server or a proxy did it.`, { answer });
  // A cut despite traffic is a limit on the whole response, which keep-alives cannot mend.
  const despiteTraffic =
    endAt !== undefined && (silentMs ?? 0) < endAt / 2 && given.keepAlives.length > 0;
  const outwait = despiteTraffic
    ? `Raise the limit that ${proxy.name} sets on a whole response: keep-alives do not help here.`
    : `${proxy.outwait}, or ${KEEP_ALIVE} more often than every ${durationText(silentMs ?? endAt ?? 0)}.`;
  return broken(
    direct
      ? `${what}; the cause is ${proxy.name}, for on the direct path it was ${storyOf(direct, idleMs)}.`
      : `${what}; the likely cause is ${proxy.name}, which --direct would confirm.`,
    {
      party: "intermediary",
      answer,
      control: direct?.answer,
      contrast: direct && {
        works: `direct: ${storyOf(direct, idleMs)}`,
        fails: `proxied: ${storyOf(given, idleMs)}`,
      },
      fix: endAt === undefined ? `${proxy.unbuffer}.` : outwait,
    },
  );
}
